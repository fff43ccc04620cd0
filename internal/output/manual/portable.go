package manual

import (
	"path/filepath"
	"slices"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/whatif"
)

func localise(o *effective.Origin, configName string) { *o = render.Portable(*o, configName) }

// portable returns a copy of s whose origins are each [render.Portable].
func portable(original *whatif.Simulation) *whatif.Simulation {
	s := *original
	if s.SDKCap != nil {
		s.SDKCap = new(*s.SDKCap)
		localise(&s.SDKCap.Origin, s.Config)
	}
	s.Delivery = portableDelivery(s.Delivery, s.Config)
	if s.Chain != nil {
		s.Chain = portableChain(*s.Chain, s.Config)
	}
	if s.Then != nil {
		s.Then = portable(s.Then)
	}
	if s.Config != "" {
		s.Config = filepath.Base(s.Config)
	}
	return &s
}

func portableDelivery(original *effective.Delivery, configName string) *effective.Delivery {
	if original == nil {
		return nil
	}
	d := *original
	localise(&d.StreamingFrom, configName)
	if d.Webhook != nil {
		d.Webhook = new(*d.Webhook)
		localise(d.Webhook, configName)
	}
	return &d
}

func portableChain(chain effective.Chain, configName string) *effective.Chain {
	chain.Models, chain.Settings = slices.Clone(chain.Models), slices.Clone(chain.Settings)
	for i := range chain.Settings {
		localise(&chain.Settings[i].Origin, configName)
	}
	for i := range chain.Models {
		m := &chain.Models[i]
		localise(&m.Origin, configName)
		m.Profiles = slices.Clone(m.Profiles)
		for j := range m.Profiles {
			localise(&m.Profiles[j].Origin, configName)
		}
		if m.Timeout != nil {
			m.Timeout = new(*m.Timeout)
			localise(&m.Timeout.Origin, configName)
		}
	}
	return &chain
}

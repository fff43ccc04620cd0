package lint

import (
	"slices"

	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/models"
	"github.com/retrylint/retrylint/internal/openclaw/release"
)

// agentChain is a chain of models, and the path of its list of fallbacks.
type agentChain struct {
	models.Chain
	agent         config.Agent
	fallbacksPath []string
}

// modelChains returns the chain of each agent that has a model setting, and the default chain if another uses it.
func (p *pass) modelChains() []agentChain {
	if p.chains != nil {
		return p.chains
	}
	hasDefault := false
	for _, agent := range p.Agents() {
		own := agent.Entry.Get("model")
		if own == nil && hasDefault {
			continue
		}
		hasDefault = hasDefault || own == nil
		path := []string{"agents", "defaults", "model", "fallbacks"}
		if own.Get("fallbacks") != nil {
			path = slices.Concat(agent.Path, path[2:])
		}
		p.chains = append(p.chains, agentChain{models.For(p.Config, p.target).Chain(agent), agent, path})
	}
	return p.chains
}

// recovery is how the target recovers a turn, or nil if that is not known. With no release named, it is the latest's.
func (p *pass) recovery() (*release.Recovery, release.Target) {
	target := p.target
	if target.IsDocumented() {
		target = release.Newest()
	}
	return target.Recovery(), target
}

//go:build dev

package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// turnCase is a whole model turn, for the recorder's recovery area.
type turnCase struct {
	ID             string     `json:"id"`
	Channel        string     `json:"channel"`
	Operation      string     `json:"operation"`
	Config         turnConfig `json:"config"`
	StoredProfiles []string   `json:"stored_profiles,omitempty"`
	Settings       settings   `json:"settings,omitzero"`
	Entry          string     `json:"entry,omitempty"`
	TurnsAtMs      []int      `json:"turns_at_ms,omitempty"`
	Script         string     `json:"script"`
	Draw           float64    `json:"draw"`
}

type turnConfig struct {
	Agents struct {
		Defaults struct {
			Model struct {
				Primary   string   `json:"primary"`
				Fallbacks []string `json:"fallbacks,omitempty"`
			} `json:"model"`
		} `json:"defaults"`
	} `json:"agents"`
	Auth struct {
		Profiles  map[string]profile  `json:"profiles,omitempty"`
		Order     map[string][]string `json:"order,omitempty"`
		Cooldowns map[string]int      `json:"cooldowns,omitempty"`
	} `json:"auth,omitzero"`
	Models struct {
		Providers map[string]provider `json:"providers,omitempty"`
	} `json:"models,omitzero"`
}

type profile struct {
	Provider string `json:"provider"`
	Mode     string `json:"mode"`
}

type provider struct {
	API            string              `json:"api,omitempty"`
	BaseURL        string              `json:"baseUrl,omitempty"`
	Models         []map[string]string `json:"models,omitempty"`
	APIKey         string              `json:"apiKey,omitempty"`
	TimeoutSeconds int                 `json:"timeoutSeconds,omitempty"`
}

type settings struct {
	Retry struct {
		Provider struct {
			MaxRetries      *int `json:"maxRetries,omitempty"`
			MaxRetryDelayMs *int `json:"maxRetryDelayMs,omitempty"`
		} `json:"provider"`
	} `json:"retry"`
}

const (
	turnModels = "anthropic/claude-sonnet-4-5 anthropic/claude-haiku-4-5 anthropic/claude-opus-4-5 openai/gpt-4.1 " +
		"openai/gpt-4.1-mini openai/gpt-4o"
	turnFaults = "429 429 429 429 429:body=plain 429:body=plain 429:body=quota 529 529 529 503 503 500 500 502 504 408 " +
		"502:body=html 503:body=html " +
		"401 401 403 402 404 400 400:body=billing 409 422 transport transport transport timeout"
	turnTransportFaults = "ECONNRESET socket-closed ECONNREFUSED ENOTFOUND EAI_AGAIN ETIMEDOUT connect-timeout fetch-failed " +
		"ENETUNREACH EHOSTUNREACH ENETDOWN EPIPE UND_ERR_CONNECT_TIMEOUT UND_ERR_SOCKET UND_ERR_HEADERS_TIMEOUT"
)

// randomTurn makes a turn. Releases that refuse the retry block refuse auth.cooldowns too.
func randomTurn(r *rand.Rand, id string, withCooldowns bool) turnCase {
	c := turnCase{
		ID: id, Operation: "run", Entry: pick(r, "", "chat"), Draw: pick(r, 0, 0.999, float64(r.IntN(1000))/1000, float64(r.IntN(1000))/1000),
	}
	chain := make([]string, pick(r, 1, 1, 2, 2, 2, 3, 3, 4))
	var providers []string
	for i := range chain {
		chain[i] = pick(r, strings.Fields(turnModels)...)
		if name, _, _ := strings.Cut(chain[i], "/"); !slices.Contains(providers, name) {
			providers = append(providers, name)
			c.addProvider(r, name)
		}
	}
	model := &c.Config.Agents.Defaults.Model
	c.Channel, model.Primary, model.Fallbacks = providers[0], chain[0], chain[1:]
	c.Settings.Retry.Provider.MaxRetries = pick(r, nil, nil, nil, new(r.IntN(3)), new(r.IntN(3)), new(r.IntN(12)))
	c.Settings.Retry.Provider.MaxRetryDelayMs = pick(r, nil, nil, nil, nil, new(0), new(1000*r.IntN(120)))
	if withCooldowns && r.IntN(3) == 0 {
		c.Config.Auth.Cooldowns = map[string]int{
			"rateLimitedProfileRotations": r.IntN(3), "overloadedProfileRotations": r.IntN(3), "overloadedBackoffMs": pick(r, 0, r.IntN(40000)),
		}
	}
	steps := make([]string, 1+r.IntN(6))
	for i := range steps {
		steps[i] = randomTurnStep(r, slices.Concat(providers, chain[:1]))
	}
	c.Script = strings.Join(steps, " ")
	return c
}

func (c *turnCase) addProvider(r *rand.Rand, name string) {
	for i := range pick(r, 0, 0, 1, 2, 2, 3) {
		c.addProfile(name, i, "api_key", true)
	}
	p := provider{TimeoutSeconds: pick(r, 0, 0, 0, 0, 0, 20, 200)}
	if c.Config.Auth.Order[name] == nil {
		p.APIKey = pick(r, "", "", "fake-key-env")
	}
	c.setProvider(name, p)
}

func (c *turnCase) addProfile(name string, number int, mode string, ordered bool) {
	auth := &c.Config.Auth
	if auth.Profiles == nil {
		auth.Profiles, auth.Order = map[string]profile{}, map[string][]string{}
	}
	id := fmt.Sprintf("%s:%c", name, 'a'+number)
	auth.Profiles[id] = profile{Provider: name, Mode: mode}
	if ordered {
		auth.Order[name] = append(auth.Order[name], id)
	}
	c.StoredProfiles = append(c.StoredProfiles, id)
}

func (c *turnCase) setProvider(name string, p provider) {
	if p.APIKey == "" && p.TimeoutSeconds == 0 && p.API == "" {
		return
	}
	if c.Config.Models.Providers == nil {
		c.Config.Models.Providers = map[string]provider{}
	}
	c.Config.Models.Providers[name] = p
}

func randomTurnStep(r *rand.Rand, targets []string) string {
	step := pick(r, strings.Fields(turnFaults)...)
	if step == "transport" {
		step = pick(r, strings.Fields(turnTransportFaults)...)
	}
	if strings.HasPrefix(step, "429") && r.IntN(2) == 0 || step[0] == '5' && r.IntN(5) == 0 {
		step += pick(r, fmt.Sprint(":retry-after=", r.IntN(10)), fmt.Sprint(":retry-after=", r.IntN(130)),
			fmt.Sprint(":retry-after-ms=", r.IntN(70000)), fmt.Sprint(":retry-after=date+", r.IntN(70)))
	}
	if step == "429" && r.IntN(4) == 0 {
		step += fmt.Sprint(":retry_after=", float64(r.IntN(700))/10)
	}
	if r.IntN(10) == 0 {
		step += ":on=" + pick(r, targets...)
	}
	return step + pick(r, "", "", "", "", fmt.Sprint("x", 2+r.IntN(3)), fmt.Sprint("x", 2+r.IntN(8)), fmt.Sprintf("@%ds", 1+r.IntN(100)))
}

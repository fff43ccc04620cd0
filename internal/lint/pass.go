package lint

import (
	"cmp"

	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/upgrade"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim"
)

// pass is one check of one config: what the rules share, and what they find.
type pass struct {
	*config.Config
	target   release.Target
	options  Options
	rule     rule // the one that is being checked
	findings []Finding

	index      syntax.Index
	directives directives
	accounts   map[channel.ID]*config.Accounts
	table      *keys.Table
	faults     []fault // all that the table has, those in retry blocks included
	upgrade    upgrade.Migration
	advised    int
	blocks     []config.Block
	// tuned are the blocks that are valid and that the target reads.
	tuned      []tunedBlock
	simulators map[sim.Scenario]*sim.Simulator
	chains     []agentChain
	// givenBlock holds the channels and accounts into whose retry block a fix moves a key.
	givenBlock map[*syntax.Node]bool
}

type tunedBlock struct {
	config.Block
	written, inForce retry.Policy
}

func newPass(c *config.Config, target release.Target, o Options) *pass {
	p := &pass{
		Config: c, target: target, options: o, index: syntax.Index{}, blocks: c.Blocks(), table: TableFor(target, o),
		accounts: map[channel.ID]*config.Accounts{}, simulators: map[sim.Scenario]*sim.Simulator{}, givenBlock: map[*syntax.Node]bool{},
	}
	if c.Root == nil {
		return p
	}
	p.directives = readDirectives(c.Files)
	for _, chat := range channel.WithBlock() {
		p.accounts[chat] = c.Accounts(chat, target.Traits)
	}
	p.upgrade = upgrade.New(c, p.table)
	p.validate()
	return p
}

// report adds a finding, which is of the current rule and its severity unless it says otherwise.
func (p *pass) report(f Finding) {
	f.Topic, f.Severity = cmp.Or(f.Topic, item.Topic(p.rule.name)), cmp.Or(f.Severity, p.rule.severity)
	p.findings = append(p.findings, f)
}

func (p *pass) retired() bool { return p.target.Has(release.RefusesBlock) }

func (p *pass) isRead(b config.Block) bool {
	return b.Account == nil || p.accounts[b.Channel].Entry(b.Account.Key) == b.Account
}

// simulate plays a script for a message on the target, without jitter.
func (p *pass) simulate(chat channel.ID, policy retry.Policy, script string) sim.Result {
	scenario := sim.Scenario{Release: p.target.Version, Channel: chat, Script: script}
	if p.simulators[scenario] == nil {
		// The rules' scripts are valid and short, so neither call can fail.
		p.simulators[scenario], _ = sim.New(scenario)
	}
	result, _ := p.simulators[scenario].WithPolicy(policy).Result(sim.Pin(noJitter))
	return result
}

// noJitter is the draw that leaves a backoff as it is.
const noJitter = 0.5

// at starts a finding about one of the block's keys, or about the block if it lacks that key.
func (b tunedBlock) at(key, message, help string) Finding {
	if value := b.Entry(key); value != nil {
		return at(value.Span, b.Path(key), message, help)
	}
	return at(b.KeySpan, b.Path(), message, help)
}

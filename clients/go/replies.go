package brainyard

import "fmt"

// A Command is what a brain wants its agent to do.
type Command struct {
	Agent  uint64
	Action string
	Args   Vars
	ID     uint64 // Not 0 if the brain awaits a Result.
}

// A Cancel withdraws an awaited command.
type Cancel struct{ Agent, ID uint64 }

// A Notice is news of the connection, an error in a tick, or a refusal. docs/clients.md lists the codes.
type Notice struct {
	Code     string
	Message  string
	Agent    uint64
	HasAgent bool
}

func (n *Notice) Error() string {
	if n.HasAgent {
		return fmt.Sprintf("brainyard: %s: %s (agent %d)", n.Code, n.Message, n.Agent)
	}
	return fmt.Sprintf("brainyard: %s: %s", n.Code, n.Message)
}

// Is lets errors.Is compare notices by their codes.
func (n *Notice) Is(target error) bool {
	other, ok := target.(*Notice)
	return ok && other.Code == n.Code
}

// What errors.Is can find in the errors of a World.
var (
	ErrClosed    error = &Notice{Code: "closed", Message: "the world is closed"}
	ErrStateLost error = &Notice{Code: "state_lost", Message: "the server has lost the world"}
	ErrNotOwner  error = &Notice{Code: "not_owner", Message: "another game has the world"}
)

// An AgentSummary is one agent in the answer to List.
type AgentSummary struct {
	Agent    uint64
	Tree     string
	Awaiting []Command
}

type reply struct {
	op   int
	ref  int64
	more bool

	tick, epoch, durable uint64
	time                 float64
	version              string
	hasBulkForms         bool
	runs                 []run
	memory               *replyMemory
	notices              []Notice
	errorsLeftOut        uint64

	agents []AgentSummary
	brains []string

	refusal Notice
	address string
}

// read adds one part of a reply.
func (p *reply) read(frame []byte) error {
	damaged := false
	p.more = false
	for r := (reader{rest: frame, damaged: &damaged}); r.next(); {
		switch r.field {
		case replyRef:
			p.ref, _ = readValue(r.message(), 1).(int64)
		case replyMore:
			p.more = r.number != 0
		case replyCommands:
			p.op = r.field
			p.readCommands(r.message())
		case replyWelcome, replyOpened, replyAgents, replyExported, replyClosed, replyError:
			p.op = r.field
			for body := r.message(); body.next(); {
				p.readField(&body)
			}
		}
	}
	if damaged {
		return errMalformed
	}
	return nil
}

func (p *reply) readField(r *reader) {
	switch [2]int{p.op, r.field} {
	case [2]int{replyOpened, openedTick}:
		p.tick = r.number
	case [2]int{replyOpened, openedTime}:
		p.time = r.double()
	case [2]int{replyOpened, openedEpoch}:
		p.epoch = r.number
	case [2]int{replyOpened, openedBulkForms}:
		p.hasBulkForms = r.number != 0
	case [2]int{replyAgents, agentsAgents}:
		p.agents = append(p.agents, readSummary(r.message()))
	case [2]int{replyExported, exportedBrains}:
		p.brains = append(p.brains, r.text())
	case [2]int{replyError, errorCode}:
		p.refusal.Code = r.text()
	case [2]int{replyError, errorMessage}:
		p.refusal.Message = r.text()
	case [2]int{replyError, errorAddress}:
		p.address = r.text()
	}
}

func (p *reply) readCommands(r reader) {
	if p.memory == nil {
		p.memory = spareMemory.Get().(*replyMemory)
	}
	c := commandLists{columnReader: columnReader{reader: r, memory: p.memory}}
	for r.next() {
		switch r.field {
		case commandsTick:
			p.tick = r.number
		case commandsVersion:
			p.version = r.text()
		case commandsDurable:
			p.durable = r.number
		case commandsErrorsLeftOut:
			p.errorsLeftOut = r.number
		case commandsNames:
			c.names = append(c.names, r.text())
		case commandsAgents:
			c.agents = r.appendNumbers(c.agents)
		case commandsActions:
			c.actions = r.appendNumbers(c.actions)
		case commandsIds:
			c.ids = r.appendNumbers(c.ids)
		case commandsArgumentCounts:
			c.counts = r.appendNumbers(c.counts)
		case commandsArgumentKeys:
			c.keys = r.appendNumbers(c.keys)
		case commandsArgumentValues:
			c.values = append(c.values, readValue(r.message(), deepestReceived))
		case commandsTables:
			c.tables = append(c.tables, r.message())
		case commandsRuns:
			c.runs = r.appendNumbers(c.runs)
		case commandsErrors:
			p.notices = append(p.notices, readTickError(r.message()))
		}
	}
	p.runs = c.appendTables(c.appendListed(p.runs))
}

func readTickError(r reader) (notice Notice) {
	for r.next() {
		switch r.field {
		case tickErrorCode:
			notice.Code = r.text()
		case tickErrorMessage:
			notice.Message = r.text()
		case tickErrorAgent:
			notice.Agent, notice.HasAgent = r.number, true
		}
	}
	return notice
}

func readSummary(r reader) (summary AgentSummary) {
	for r.next() {
		switch r.field {
		case agentAgent:
			summary.Agent = r.number
		case agentTree:
			summary.Tree = r.text()
		case agentAwaiting:
			summary.Awaiting = append(summary.Awaiting, readAwaited(r.message()))
		}
	}
	for at := range summary.Awaiting {
		summary.Awaiting[at].Agent = summary.Agent
	}
	return summary
}

func readAwaited(r reader) (command Command) {
	for r.next() {
		switch r.field {
		case awaitedId:
			command.ID = r.number
		case awaitedAction:
			command.Action = r.text()
		case awaitedArgs:
			command.Args = readMap(r.message(), deepestReceived)
		}
	}
	return command
}

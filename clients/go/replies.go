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
			p.readBody(fieldsOf(r))
		}
	}
	if damaged {
		return errMalformed
	}
	return nil
}

func (p *reply) readBody(body fields) {
	switch p.op {
	case replyOpened:
		p.tick, p.time = body.last(openedTick).number, body.last(openedTime).double()
		p.epoch, p.hasBulkForms = body.last(openedEpoch).number, body.last(openedBulkForms).number != 0
	case replyAgents:
		for _, agent := range body[agentsAgents] {
			p.agents = append(p.agents, readSummary(fieldsOf(agent)))
		}
	case replyExported:
		for _, brain := range body[exportedBrains] {
			p.brains = append(p.brains, brain.text())
		}
	case replyError:
		p.refusal = Notice{Code: body.last(errorCode).text(), Message: body.last(errorMessage).text()}
		p.address = body.last(errorAddress).text()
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
			p.notices = append(p.notices, readTickError(fieldsOf(r)))
		}
	}
	p.runs = c.appendTables(c.appendListed(p.runs))
}

func readTickError(body fields) Notice {
	code, message := body.last(tickErrorCode).text(), body.last(tickErrorMessage).text()
	return Notice{code, message, body.last(tickErrorAgent).number, body[tickErrorAgent] != nil}
}

func readSummary(body fields) AgentSummary {
	summary := AgentSummary{Agent: body.last(agentAgent).number, Tree: body.last(agentTree).text()}
	for _, r := range body[agentAwaiting] {
		awaited := fieldsOf(r)
		command := Command{summary.Agent, awaited.last(awaitedAction).text(), nil, awaited.last(awaitedId).number}
		if awaited[awaitedArgs] != nil {
			command.Args = readMap(awaited.last(awaitedArgs).message(), deepestReceived)
		}
		summary.Awaiting = append(summary.Awaiting, command)
	}
	return summary
}

package brainyard

// tickOverhead is what a kept tick counts for beside its changes, so that empty ones are bounded too.
const tickOverhead = 64

type keptTick struct {
	number  uint64
	time    float64
	changes pieces
	version string // Known once it is answered.
}

// keptTicks has the ticks that may have to be sent again.
type keptTicks struct {
	undurable, unanswered []keptTick
	answered, durable     uint64
	bytes                 int    // Of the undurable.
	dropped               uint64 // The last tick dropped too early, until it is durable.
}

func (k *keptTicks) add(time float64, changes pieces) keptTick {
	tick := keptTick{number: k.answered + uint64(len(k.unanswered)) + 1, time: time, changes: changes}
	k.unanswered = append(k.unanswered, tick)
	return tick
}

func (k *keptTicks) leastResumable() uint64 { return k.answered - uint64(len(k.undurable)) }

// answer says whether this is the first reply to that tick.
func (k *keptTicks) answer(number uint64, version string) bool {
	if len(k.unanswered) == 0 || k.unanswered[0].number != number {
		return false
	}
	tick := shift(&k.unanswered)
	tick.version = version
	k.undurable, k.answered = append(k.undurable, tick), number
	k.bytes += tick.changes.size() + tickOverhead
	return true
}

func (k *keptTicks) trim(durable uint64, mostBytes int, notify func(code, message string)) {
	if durable > k.durable {
		k.durable = durable
	}
	if k.dropped != 0 && k.dropped <= k.durable {
		k.dropped = 0
		notify("resume_restored", "the server has stored the ticks that were dropped")
	}
	for len(k.undurable) > 0 && (k.undurable[0].number <= k.durable || k.bytes > mostBytes) {
		tick := shift(&k.undurable)
		k.bytes -= tick.changes.size() + tickOverhead
		if tick.number > k.durable {
			if k.dropped == 0 {
				notify("resume_lost", "the ticks that are not yet durable pass BufferBytes")
			}
			k.dropped = tick.number
		}
	}
}

// shift takes the first item, and lets go of its memory.
func shift[T any](queue *[]T) (first T) {
	first, (*queue)[0] = (*queue)[0], first
	*queue = (*queue)[1:]
	return first
}

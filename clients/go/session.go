package brainyard

import (
	"crypto/x509"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"time"
)

const (
	firstPause   = 100 * time.Millisecond
	longestPause = 2 * time.Second
)

type request struct {
	ref  int64
	op   int
	body []byte
	done func(*reply, error)
}

// An arrival waits for Poll. It has one of its fields.
type arrival struct {
	ticked *reply
	notice *Notice
	answer func()
}

// A session keeps one world open across broken connections, moves and server crashes.
type session struct {
	world   string
	options Options
	hasNews chan struct{}
	inbox   []arrival
	ended   error

	hasEpoch bool
	epoch    uint64
	time     float64
	ticks    keptTicks
	requests []request
	lastRef  int64

	link             *link
	isOpen, wasMoved bool
	hasBulkForms     bool
	inOutage         bool
	tries            int
	pause            time.Duration
	retryAt          time.Time

	// Whether an address from moved must have a certificate for its own host, not for the one that led to it.
	movedHasOwnName bool
}

func (s *session) notify(code, message string) {
	s.inbox = append(s.inbox, arrival{notice: &Notice{Code: code, Message: message}})
}

func (s *session) isOwed() bool {
	return !s.isOpen || len(s.ticks.unanswered) > 0 || len(s.requests) > 0
}

func (s *session) tick(time float64, changes pieces) {
	if !s.isOwed() {
		s.link.touch()
	}
	s.time = time
	if tick := s.ticks.add(time, changes); s.isOpen {
		s.sendTick(tick)
	}
}

func (s *session) ask(op int, body []byte, done func(*reply, error)) {
	if !s.isOwed() {
		s.link.touch()
	}
	s.lastRef++
	s.requests = append(s.requests, request{s.lastRef, op, body, done})
	if s.ended != nil {
		s.end(s.ended)
	} else if s.isOpen {
		s.send(op, s.lastRef, body, nil)
	}
}

// pump does whatever needs no waiting, and says when it next has work of its own.
func (s *session) pump() (due time.Time) {
	if s.link == nil && s.ended == nil && !time.Now().Before(s.retryAt) {
		s.connect(s.options.Addresses[s.tries%len(s.options.Addresses)], false)
		s.tries++
	}
	current := s.link
	if current == nil {
		return s.retryAt
	}
	replies, lastActivity, err := current.take()
	for _, one := range replies {
		if s.receive(one); s.link != current {
			return time.Now()
		}
	}
	if len(replies) > 0 {
		lastActivity = time.Now() // They may have waited for this call, and been answered just now.
	}
	switch {
	case isBadCertificate(err) && s.wasMoved:
		s.movedHasOwnName = !s.movedHasOwnName
		s.retry(err.Error())
	case isBadCertificate(err):
		s.fail(Notice{Code: "tls", Message: fmt.Sprintf("%s: %v", current.address, err)})
	case err != nil:
		s.retry(err.Error())
	case !s.isOwed():
		return time.Now().Add(s.options.Timeout)
	case time.Since(lastActivity) < s.options.Timeout:
		return lastActivity.Add(s.options.Timeout)
	default:
		s.retry(fmt.Sprintf("no reply for %v", s.options.Timeout))
	}
	return s.retryAt
}

func isBadCertificate(err error) bool {
	return err != nil && (errors.As(err, new(x509.UnknownAuthorityError)) ||
		errors.As(err, new(x509.HostnameError)) || errors.As(err, new(x509.CertificateInvalidError)))
}

func (s *session) connect(address string, wasMoved bool) {
	config := s.options.TLS
	if config != nil && config.ServerName == "" && wasMoved && !s.movedHasOwnName {
		config = config.Clone()
		config.ServerName, _, _ = net.SplitHostPort(s.link.address)
	}
	s.hangUp()
	s.link, s.wasMoved = dial(address, config, s.hasNews), wasMoved
	var hello writer
	hello.uint(helloV, 1)
	hello.text(helloToken, s.options.Token)
	s.send(requestHello, 0, hello.data, nil)
}

// open follows welcome, since a stalled server would act on an open long after we had given up on it.
func (s *session) open() {
	s.link.touch()
	var open writer
	if s.hasEpoch {
		open.uint(openEpoch, s.epoch)
		open.uint(openMinTick, s.ticks.leastResumable())
	} else {
		open.uint(openSeed, s.options.Seed)
		open.uint(openFresh, bit(!s.options.Resume))
	}
	s.send(requestOpen, 0, open.data, nil)
}

func (s *session) hangUp() {
	if s.link != nil {
		s.link.close()
	}
	s.link, s.isOpen = nil, false
}

func (s *session) retry(cause string) {
	if !s.inOutage {
		s.notify("disconnected", s.link.address+": "+cause)
	}
	s.inOutage = true
	s.hangUp()
	jitter := time.Duration(time.Now().UnixNano()) % (s.pause / 2)
	s.retryAt = time.Now().Add(s.pause - jitter)
	if s.pause *= 2; s.pause > longestPause {
		s.pause = longestPause
	}
}

func (s *session) fail(reason Notice) {
	s.notify(reason.Code, reason.Message)
	s.end(&reason)
}

func (s *session) end(reason error) {
	if s.ended == nil {
		s.ended = reason
	}
	s.hangUp()
	s.ticks = keptTicks{}
	for len(s.requests) > 0 {
		s.answer(0, nil, reason)
	}
}

func (s *session) answer(at int, p *reply, err error) {
	done := s.requests[at].done
	s.requests = append(s.requests[:at], s.requests[at+1:]...)
	s.inbox = append(s.inbox, arrival{answer: func() { done(p, err) }})
}

// send frames an op whose message is the body and then the tail. The tail is not copied.
func (s *session) send(op int, ref int64, body []byte, tail pieces) {
	frame := writer{make([]byte, 4, 128)}
	if ref != 0 {
		frame.cell(requestRef, intCell(ref))
	}
	if op != requestHello {
		frame.text(requestWorld, s.world)
	}
	frame.header(op, len(body)+tail.size())
	frame.data = append(frame.data, body...)
	binary.BigEndian.PutUint32(frame.data, uint32(len(frame.data)-4+tail.size()))
	s.link.send(append(pieces{frame.data}, tail...)...)
}

func (s *session) sendTick(tick keptTick) {
	ack := s.ticks.answered
	if ack >= tick.number {
		ack = tick.number - 1
	}
	var body writer
	body.uint(tickTick, tick.number)
	body.double(tickTime, tick.time)
	body.uint(tickAck, ack)
	if tick.version != "" {
		body.text(tickVersion, tick.version)
	}
	if s.hasBulkForms {
		body.uint(tickTables, 1)
	} else {
		tick.changes = pieces{withoutBulkForms(tick.changes.join())}
	}
	body.header(tickChanges, tick.changes.size())
	s.send(requestTick, 0, body.data, tick.changes)
}

func (s *session) findRequest(matches func(request) bool) int {
	for at, one := range s.requests {
		if matches(one) {
			return at
		}
	}
	return -1
}

func (s *session) receive(p *reply) {
	asked := s.findRequest(func(one request) bool { return one.ref == p.ref })
	switch {
	case p.op == replyError:
		s.refused(p, asked)
	case p.op == replyWelcome:
		s.open()
	case p.op == replyOpened:
		s.opened(p)
	case p.op == replyCommands:
		if s.ticks.answer(p.tick, p.version) {
			s.inbox, s.pause = append(s.inbox, arrival{ticked: p}), firstPause
		}
		s.ticks.trim(p.durable, s.options.BufferBytes, s.notify)
	case asked >= 0:
		if s.answer(asked, p, nil); p.op == replyClosed {
			s.end(ErrClosed)
		}
	}
}

func (s *session) refused(p *reply, asked int) {
	closing := s.findRequest(func(one request) bool { return one.op == requestClose })
	switch code := p.refusal.Code; {
	case code == "moved" && p.address != "" && !s.wasMoved:
		s.connect(p.address, true)
	case code == "state_lost" && closing >= 0: // The reply to close was lost, not the request.
		s.answer(closing, p, nil)
		s.end(ErrClosed)
	case code == "moved", code == "draining", code == "unavailable", code == "unknown_world",
		code == "limit" && !s.isOpen,
		code == "not_owner" && s.isOpen: // A connection that we gave up may have taken it. Only open can tell.
		s.retry(code + ": " + p.refusal.Message)
	case asked >= 0:
		s.answer(asked, nil, &p.refusal)
	default:
		s.fail(p.refusal)
	}
}

func (s *session) opened(p *reply) {
	if !s.hasEpoch {
		s.hasEpoch, s.epoch, s.time, s.ticks.answered = true, p.epoch, p.time, p.tick
	}
	s.isOpen, s.inOutage, s.hasBulkForms = true, false, p.hasBulkForms
	s.link.touch()
	s.notify("connected", s.link.address)
	for _, tick := range s.ticks.undurable {
		if tick.number > p.tick {
			s.sendTick(tick)
		}
	}
	for _, tick := range s.ticks.unanswered {
		s.sendTick(tick)
	}
	for _, one := range s.requests {
		s.send(one.op, one.ref, one.body, nil)
	}
}

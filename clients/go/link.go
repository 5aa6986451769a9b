package brainyard

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"sync"
	"time"
)

const chunkBytes = 1 << 16

// A link is one connection. Its goroutines dial, write, read and decode, so its methods never wait.
type link struct {
	address string
	close   context.CancelFunc
	hasMail chan struct{}   // For the writer.
	hasNews chan<- struct{} // For the game.

	mutex        sync.Mutex
	unsent       [][]byte
	replies      []*reply
	err          error
	lastActivity time.Time
}

func signal(waiter chan<- struct{}) {
	select {
	case waiter <- struct{}{}:
	default:
	}
}

func dial(address string, config *tls.Config, hasNews chan<- struct{}) *link {
	ctx, cancel := context.WithCancel(context.Background())
	l := &link{address: address, close: cancel, hasMail: make(chan struct{}, 1), hasNews: hasNews}
	l.touch()
	l.send([]byte("BRNY"))
	go func() {
		err := l.run(ctx, config)
		if errors.Is(err, io.EOF) {
			err = errors.New("the server closed the connection")
		}
		l.update(func() { l.err = err })
		signal(hasNews)
	}()
	return l
}

func (l *link) update(change func()) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	change()
}

func (l *link) touch() { l.update(func() { l.lastActivity = time.Now() }) }

// send queues pieces, which must not change afterwards.
func (l *link) send(pieces ...[]byte) {
	l.update(func() { l.unsent = append(l.unsent, pieces...) })
	signal(l.hasMail)
}

// take gives the replies that have come, and the error that followed them.
func (l *link) take() (replies []*reply, lastActivity time.Time, err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	replies, l.replies = l.replies, nil
	return replies, l.lastActivity, l.err
}

func (l *link) run(ctx context.Context, config *tls.Config) error {
	connect := (&net.Dialer{}).DialContext
	if config != nil {
		connect = (&tls.Dialer{Config: config}).DialContext
	}
	conn, err := connect(ctx, "tcp", l.address)
	if err != nil {
		return err
	}
	go l.write(ctx, conn)
	go func() {
		<-ctx.Done()
		conn.Close()
	}()
	return l.read(bufio.NewReaderSize(watchedReader{conn, l}, chunkBytes))
}

// write leaves it to read to report a broken connection, after any last words of the server's.
func (l *link) write(ctx context.Context, conn net.Conn) {
	out := bufio.NewWriterSize(conn, chunkBytes)
	for out.Flush() == nil {
		select {
		case <-ctx.Done():
			return
		case <-l.hasMail:
		}
		var pieces [][]byte
		l.update(func() { pieces, l.unsent = l.unsent, nil })
		for _, piece := range pieces {
			// A dead server's socket takes small writes too, so only large ones show life.
			for ; len(piece) > chunkBytes; piece = piece[chunkBytes:] {
				if _, err := out.Write(piece[:chunkBytes]); err != nil {
					return
				}
				l.touch()
			}
			_, _ = out.Write(piece) // Flush repeats any error.
		}
	}
}

func (l *link) read(in io.Reader) error {
	var frame bytes.Buffer
	var length [4]byte
	for next := new(reply); ; {
		if _, err := io.ReadFull(in, length[:]); err != nil {
			return err
		}
		// Grows with what comes, since a peer that is no brainyard may seem to announce gigabytes.
		frame.Reset()
		if _, err := io.CopyN(&frame, in, int64(binary.BigEndian.Uint32(length[:]))); err != nil {
			return err
		}
		if err := next.read(frame.Bytes()); err != nil {
			return err
		}
		if !next.more {
			l.update(func() { l.replies = append(l.replies, next) })
			signal(l.hasNews)
			next = new(reply)
		}
	}
}

type watchedReader struct {
	io.Reader
	link *link
}

func (r watchedReader) Read(into []byte) (int, error) {
	defer r.link.touch()
	return r.Reader.Read(into)
}

package brainyard

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"
)

// Options are a World's settings. A zero field has its default.
type Options struct {
	// Addresses are servers as HOST:PORT, tried in turn. The default is $BRAINYARD_ADDRESS, split at
	// commas, or else 127.0.0.1:7400.
	Addresses []string
	Resume    bool        // Takes over what the server has of the world, instead of starting afresh.
	Seed      uint64      // For the world's random numbers.
	Token     string      // For a server that wants one.
	TLS       *tls.Config // Turns TLS on. An empty one trusts the system's authorities.

	Timeout     time.Duration // How long a server may be silent while it owes a reply: 10 s.
	MaxInFlight int           // Ticks whose replies have not been polled: 4.
	BufferBytes int           // Answered ticks kept for resending after a crash: 64 MiB.
	MaxEvents   int           // Events that wait for the next tick: 100,000.
}

func orDefault[T comparable](given, fallback T) T {
	var zero T
	if given == zero {
		return fallback
	}
	return given
}

func (o Options) complete() (Options, error) {
	if o.Timeout < 0 || o.MaxInFlight < 0 || o.BufferBytes < 0 || o.MaxEvents < 0 {
		return o, errors.New("brainyard: Timeout, MaxInFlight, BufferBytes and MaxEvents cannot be negative")
	}
	o.Timeout = orDefault(o.Timeout, 10*time.Second)
	o.MaxInFlight = orDefault(o.MaxInFlight, 4)
	o.BufferBytes = orDefault(o.BufferBytes, 64<<20)
	o.MaxEvents = orDefault(o.MaxEvents, 100_000)

	given := o.Addresses
	if len(given) == 0 {
		given = strings.Split(orDefault(os.Getenv("BRAINYARD_ADDRESS"), "127.0.0.1:7400"), ",")
	}
	o.Addresses = nil
	for _, address := range given {
		host, port, _ := net.SplitHostPort(strings.TrimSpace(address))
		if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 || host == "" {
			return o, fmt.Errorf("brainyard: expected HOST:PORT, not %q", address)
		}
		o.Addresses = append(o.Addresses, net.JoinHostPort(host, port))
	}
	return o, nil
}

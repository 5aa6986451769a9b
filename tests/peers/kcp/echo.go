// A KCP server on a free loopback port, by kcp-go. It prints the port, and sends each message back until its
// input ends. It uses the bare protocol, since a kcp-go session would cut a long message into several.
package main

import (
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"time"

	kcp "github.com/xtaci/kcp-go"
)

func newConversation(socket net.PacketConn, peer net.Addr, conv uint32) *kcp.KCP {
	conversation := kcp.NewKCP(conv, func(bytes []byte, size int) { socket.WriteTo(bytes[:size], peer) })
	conversation.NoDelay(1, 10, 2, 1)
	conversation.WndSize(128, 128)
	return conversation
}

func serve(socket net.PacketConn) {
	conversations := map[string]*kcp.KCP{}
	buffer := make([]byte, 1<<20)
	for {
		socket.SetReadDeadline(time.Now().Add(5 * time.Millisecond))
		if size, peer, err := socket.ReadFrom(buffer); err == nil {
			if conversations[peer.String()] == nil {
				conversations[peer.String()] = newConversation(socket, peer, binary.LittleEndian.Uint32(buffer))
			}
			conversation := conversations[peer.String()]
			if conversation.Input(buffer[:size], true, false) != 0 {
				log.Fatal("a datagram was not KCP")
			}
			for size = conversation.Recv(buffer); size > 0; size = conversation.Recv(buffer) {
				conversation.Send(buffer[:size])
			}
		}
		for _, conversation := range conversations {
			conversation.Update()
		}
	}
}

func main() {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(socket.LocalAddr().(*net.UDPAddr).Port)
	go serve(socket)
	io.Copy(io.Discard, os.Stdin)
}

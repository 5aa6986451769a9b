"""Servers on loopback for bots: HTTP, WebSocket, UDP and ENet, and a relay that loses datagrams."""
import asyncio
import ctypes
import http.server
import json
import random
import select
import socket
import ssl
import subprocess
import threading
from types import SimpleNamespace

import websockets

from harness import PATIENCE


def make_certificate(folder, name, hosts="IP:127.0.0.1"):
    """Writes NAME.pem and NAME.key, and gives a server's context."""
    words = f"openssl req -x509 -newkey ed25519 -nodes -subj /CN={name} -keyout {name}.key -out {name}.pem"
    subprocess.run(
        [*words.split(), "-addext", f"subjectAltName={hosts}"], cwd=folder, check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / f"{name}.pem", folder / f"{name}.key")
    return context


def at(address):
    """Stands for a game, where only its address matters."""
    return SimpleNamespace(address=address)


def secure(server, context):
    """Puts a socketserver under TLS. Each handshake runs on its connection's own thread."""
    plain = server.finish_request

    def finish_request(link, peer):
        try:
            with context.wrap_socket(link, server_side=True) as wrapped:
                plain(wrapped, peer)
        except OSError:
            pass

    server.finish_request = finish_request


class WebRequest(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.heard.append(
            SimpleNamespace(
                method=self.command,
                path=self.path,
                headers=self.headers,
                body=self.body,
                peer=self.client_address,
            )
        )
        self.server.answer(self)

    do_GET = do_POST = do_PUT = do_HEAD = serve

    def reply(self, content=None, status=200, **headers):
        body = json.dumps(content or {}).encode()
        self.send_response(status)
        for name, value in {**headers, "Content_Length": len(body)}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def log_message(self, *_):
        pass


class WebServer(http.server.ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, answer, tls=None):
        super().__init__(("127.0.0.1", 0), WebRequest)
        self.answer, self.heard = answer, []
        self.address = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_address[1]}"
        if tls:
            secure(self, tls)
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()

    def close(self):
        self.shutdown()
        self.server_close()


class WebSocketServer:
    """Runs `play(link)`, a coroutine, for each connection."""

    def __init__(self, play, tls=None, **options):
        async def play_quietly(link):
            try:
                await play(link)
            except websockets.ConnectionClosed:
                pass

        async def listen():
            return await websockets.serve(play_quietly, "127.0.0.1", 0, ssl=tls, max_size=None, **options)

        self.loop = asyncio.new_event_loop()
        self.server = self.loop.run_until_complete(listen())
        self.address = f"{'wss' if tls else 'ws'}://127.0.0.1:{self.server.sockets[0].getsockname()[1]}"
        self.thread = threading.Thread(target=self.loop.run_forever)
        self.thread.start()

    def close(self):
        self.loop.call_soon_threadsafe(self.server.close)
        asyncio.run_coroutine_threadsafe(self.server.wait_closed(), self.loop).result(PATIENCE)
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()


class Polled:
    """Calls `turn()` on a thread until it is closed."""

    def start(self):
        self.closing = threading.Event()
        self.thread = threading.Thread(target=self.run)
        self.thread.start()

    def run(self):
        while not self.closing.is_set():
            self.turn()
        self.release()

    def close(self):
        self.closing.set()
        self.thread.join()


def udp_socket():
    link = socket.socket(type=socket.SOCK_DGRAM)
    link.bind(("127.0.0.1", 0))
    return link


class UdpServer(Polled):
    """`answer(datagram)` gives what to send back, or None."""

    def __init__(self, answer, scheme="udp"):
        self.answer, self.link = answer, udp_socket()
        self.address = f"{scheme}://127.0.0.1:{self.link.getsockname()[1]}"
        self.start()

    def turn(self):
        if select.select([self.link], [], [], 0.01)[0]:
            datagram, peer = self.link.recvfrom(65536)
            if (answer := self.answer(datagram)) is not None:
                self.link.sendto(answer, peer)

    def release(self):
        self.link.close()


class LossyRelay(Polled):
    """Stands before a server of datagrams, and loses a share of them in each direction."""

    def __init__(self, url, share):
        scheme, _, port = url.split(":")
        self.server, self.share, self.dice = ("127.0.0.1", int(port)), share, random.Random(1)
        self.front, self.links, self.peers, self.passed, self.lost = udp_socket(), {}, {}, 0, 0
        self.address = f"{scheme}://127.0.0.1:{self.front.getsockname()[1]}"
        self.start()

    def turn(self):
        for link in select.select([self.front, *self.peers], [], [], 0.01)[0]:
            datagram, sender = link.recvfrom(65536)
            if self.dice.random() < self.share:
                self.lost += 1
                continue
            self.passed += 1
            if link is not self.front:
                self.front.sendto(datagram, self.peers[link])
                continue
            if sender not in self.links:
                self.links[sender] = udp_socket()
                self.peers[self.links[sender]] = sender
            self.links[sender].sendto(datagram, self.server)

    def release(self):
        for link in (self.front, *self.peers):
            link.close()


def c_struct(**fields):
    return type("Struct", (ctypes.Structure,), {"_fields_": list(fields.items())})


ENET_ADDRESS = c_struct(host=ctypes.c_uint32, port=ctypes.c_uint16)
ENET_PACKET = c_struct(
    references=ctypes.c_size_t, flags=ctypes.c_uint32, data=ctypes.c_void_p, length=ctypes.c_size_t
)
ENET_EVENT = c_struct(
    type=ctypes.c_int,
    peer=ctypes.c_void_p,
    channel=ctypes.c_uint8,
    data=ctypes.c_uint32,
    packet=ctypes.POINTER(ENET_PACKET),
)


class EnetServer(Polled):
    """ENet's own library. `answer(packet)` gives what to send back, on the same channel."""

    def __init__(self, answer):
        self.enet, size = ctypes.CDLL("libenet.so.7"), ctypes.c_size_t
        self.enet.enet_host_create.restype = self.enet.enet_packet_create.restype = ctypes.c_void_p
        address = ENET_ADDRESS(socket.htonl(0x7F000001), 0)
        self.host = ctypes.c_void_p(
            self.enet.enet_host_create(ctypes.byref(address), size(64), size(4), 0, 0)
        )
        # A host starts with its socket, and then its address.
        self.address = f"enet://127.0.0.1:{ENET_ADDRESS.from_address(self.host.value + 4).port}"
        self.answer, self.joined, self.left, self.kinds = answer, [], 0, set()
        self.start()

    def turn(self):
        event = ENET_EVENT()
        self.enet.enet_host_service(self.host, ctypes.byref(event), 5)
        if event.type == 1:
            self.joined.append(event.data)
        elif event.type == 2:
            self.left += 1
        elif event.type == 3:
            packet = event.packet.contents
            self.kinds.add((event.channel, "reliable" if packet.flags & 1 else "unreliable"))
            answer = self.answer(ctypes.string_at(packet.data, packet.length))
            self.enet.enet_packet_destroy(event.packet)
            reply = ctypes.c_void_p(self.enet.enet_packet_create(answer, ctypes.c_size_t(len(answer)), 1))
            self.enet.enet_peer_send(ctypes.c_void_p(event.peer), event.channel, reply)

    def release(self):
        self.enet.enet_host_destroy(self.host)

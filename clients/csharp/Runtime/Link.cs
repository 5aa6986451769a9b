using System;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Authentication;
using System.Security.Cryptography.X509Certificates;
using System.Threading;

namespace Brainyard
{
    // One TCP or TLS connection. Two threads of its own do all the waiting, and make no garbage as tasks would.
    sealed class Link
    {
        // An address that does not answer must leave time for the name's others.
        const int PatienceWithOneAddressMs = 2000;
        const int StretchBytes = 1 << 18;

        readonly object gate = new object();
        readonly ManualResetEventSlim hasMail = new ManualResetEventSlim(false, 0); // For the writer.
        readonly DnsEndPoint peer;
        readonly TlsOptions tls;
        readonly string certifiedHost;
        readonly Writer incoming = new Writer();
        Writer outgoing = new Writer();
        Socket socket;
        bool closed;
        Exception end;
        string distrust;
        long heardAt = Stopwatch.GetTimestamp();

        public Link(DnsEndPoint peer, TlsOptions tls, string certifiedHost)
        {
            this.peer = peer;
            this.tls = tls;
            this.certifiedHost = certifiedHost;
            new Thread(Read) { IsBackground = true, Name = "brainyard reader" }.Start();
        }

        public double SilentSeconds =>
            (double)(Stopwatch.GetTimestamp() - Interlocked.Read(ref heardAt)) / Stopwatch.Frequency;

        public int Backlog
        {
            get { lock (gate) return outgoing.Length; }
        }

        // Null if it is not HOST:PORT or [IPV6]:PORT.
        public static DnsEndPoint Parse(string address)
        {
            int colon = (address ?? "").LastIndexOf(':');
            ushort port;
            if (colon < 1
                || !ushort.TryParse(
                    address.Substring(colon + 1), NumberStyles.None, CultureInfo.InvariantCulture, out port))
                return null;
            string host = address.Substring(0, colon).Trim('[', ']');
            return port == 0 || host.Length == 0 ? null : new DnsEndPoint(host, port);
        }

        public void RestartTimer() => Interlocked.Exchange(ref heardAt, Stopwatch.GetTimestamp());

        // Leaves the writer empty.
        public void Send(Writer bytes)
        {
            lock (gate)
            {
                outgoing.MoveFrom(bytes);
            }
            hasMail.Set();
        }

        // False if nothing has come. After the last byte it throws AuthenticationException if the server's
        // certificate was not trusted, and otherwise IOException.
        public bool Receive(Writer into)
        {
            lock (gate)
            {
                if (incoming.Length == 0 && end != null) throw end;
                if (incoming.Length == 0) return false;
                into.MoveFrom(incoming);
                return true;
            }
        }

        public void Wait(int milliseconds)
        {
            lock (gate)
            {
                if (incoming.Length == 0 && end == null) Monitor.Wait(gate, milliseconds);
            }
        }

        public void Close()
        {
            lock (gate)
            {
                closed = true;
                hasMail.Set();
                // Closing may wait for the threads that are using the socket.
                if (socket != null) ThreadPool.QueueUserWorkItem(open => ((Socket)open).Close(), socket);
            }
        }

        void Read()
        {
            try
            {
                Stream stream = Connect();
                RestartTimer();
                new Thread(() => Write(stream)) { IsBackground = true, Name = "brainyard writer" }.Start();
                var buffer = new byte[StretchBytes];
                for (int count; (count = stream.Read(buffer, 0, buffer.Length)) > 0;)
                {
                    RestartTimer();
                    lock (gate)
                    {
                        incoming.Append(buffer, 0, count);
                        Monitor.PulseAll(gate);
                    }
                }
                throw new IOException("the server closed the connection");
            }
            catch (Exception error)
            {
                lock (gate)
                {
                    end = distrust != null ? new AuthenticationException(distrust)
                                           : (Exception)new IOException(error.GetBaseException().Message);
                    Monitor.PulseAll(gate);
                }
            }
        }

        void Write(Stream stream)
        {
            try
            {
                for (var batch = new Writer();; batch.Length = 0)
                {
                    hasMail.Wait();
                    lock (gate)
                    {
                        hasMail.Reset();
                        if (closed) return;
                        batch = Interlocked.Exchange(ref outgoing, batch);
                    }
                    for (int at = 0; at < batch.Length; at += StretchBytes)
                    {
                        // A server cannot answer before it has the whole request.
                        if (at > 0) RestartTimer();
                        stream.Write(batch.Bytes, at, Math.Min(StretchBytes, batch.Length - at));
                    }
                }
            }
            catch (Exception)
            {
                // The reader reports the end, once it has read the server's last words.
            }
        }

        Stream Connect()
        {
            IPAddress literal;
            IPAddress[] addresses =
                IPAddress.TryParse(peer.Host, out literal) ? new[] { literal } : Dns.GetHostAddresses(peer.Host);
            for (int at = 0; at < addresses.Length; ++at)
            {
                bool isLast = at == addresses.Length - 1;
                try
                {
                    lock (gate)
                    {
                        if (closed) break;
                        socket = new Socket(
                            addresses[at].AddressFamily, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
                    }
                    IAsyncResult attempt = socket.BeginConnect(addresses[at], peer.Port, null, null);
                    if (!isLast && !attempt.AsyncWaitHandle.WaitOne(PatienceWithOneAddressMs))
                        throw new SocketException((int)SocketError.TimedOut);
                    socket.EndConnect(attempt);
                }
                catch (SocketException) when (!isLast)
                {
                    socket?.Close();
                    continue;
                }
                return tls == null ? new NetworkStream(socket) : Secure(new NetworkStream(socket));
            }
            throw new IOException("the name has no address");
        }

        Stream Secure(Stream plain)
        {
            string name = tls.ServerName ?? certifiedHost;
            var own = new X509CertificateCollection();
            if (tls.ClientCertificate != null) own.Add(tls.ClientCertificate);
            var secure = new SslStream(
                plain, false,
                (sender, certificate, chain, errors) =>
                {
                    distrust = Trust.FaultOf(name, tls.Authorities, certificate, chain, errors);
                    return distrust == null;
                });
            secure.AuthenticateAsClient(name, own, SslProtocols.None, false);
            return secure;
        }
    }
}

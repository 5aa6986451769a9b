using System;
using System.Collections.Generic;
using System.Security.Cryptography.X509Certificates;

namespace Brainyard
{
    /// <summary>How a <see cref="World"/> finds and uses its server.</summary>
    public sealed class WorldOptions
    {
        /// <summary>
        /// HOST:PORT or [IPv6]:PORT, tried in turn. By default $BRAINYARD_ADDRESS, or 127.0.0.1:7400.
        /// </summary>
        public List<string> Addresses { get; set; } = new List<string>();

        /// <summary>Takes over what is there, instead of starting afresh.</summary>
        public bool Resume { get; set; }

        /// <summary>The world's random seed.</summary>
        public ulong Seed { get; set; }

        /// <summary>The server's token, if it has one.</summary>
        public string Token { get; set; }

        /// <summary>Null for plain TCP.</summary>
        public TlsOptions Tls { get; set; }

        /// <summary>How long a server may be silent while it owes a reply.</summary>
        public TimeSpan Timeout { get; set; } = TimeSpan.FromSeconds(10);

        /// <summary>Unanswered ticks.</summary>
        public int MaxInFlight { get; set; } = 4;

        /// <summary>Answered ticks that are kept for resending.</summary>
        public long BufferBytes { get; set; } = 64 << 20;

        /// <summary>Events that wait for the next tick.</summary>
        public int MaxEvents { get; set; } = 100000;

        internal WorldOptions Copy() => (WorldOptions)MemberwiseClone();
    }

    /// <summary>Whom to trust.</summary>
    public sealed class TlsOptions
    {
        /// <summary>If there are any, these are trusted instead of the system's authorities.</summary>
        public X509Certificate2Collection Authorities { get; } = new X509Certificate2Collection();

        /// <summary>The name that the certificate must have. By default, the host that you gave.</summary>
        public string ServerName { get; set; }

        /// <summary>With its private key, for a server that asks for one.</summary>
        public X509Certificate2 ClientCertificate { get; set; }
    }
}

using System;
using System.Linq;
using System.Net;
using System.Net.Security;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text;

namespace Brainyard
{
    // Judges a server's certificate. .NET Standard has no setting for authorities of one's own.
    static class Trust
    {
        const string ServerUse = "1.3.6.1.5.5.7.3.1", AlternativeNames = "2.5.29.17";
        const byte DnsNameTag = 0x82, AddressTag = 0x87;

        // Null if it is good.
        public static string FaultOf(
            string name, X509Certificate2Collection authorities, X509Certificate certificate, X509Chain offered,
            SslPolicyErrors errors)
        {
            const string Refused = "the server's certificate is not trusted: ";
            if (certificate == null) return Refused + "there is none";
            var leaf = new X509Certificate2(certificate.GetRawCertData());
            // Mono reports a wrong name as a fault of the chain, where it would be passed over.
            if (!IsFor(leaf, name)) return Refused + "it is not for '" + name + "'";
            if (authorities.Count > 0) errors &= ~SslPolicyErrors.RemoteCertificateChainErrors;
            if (errors != SslPolicyErrors.None) return Refused + errors;
            if (authorities.Count == 0) return null;

            using (var chain = new X509Chain())
            {
                X509ChainPolicy policy = chain.ChainPolicy;
                policy.RevocationMode = X509RevocationMode.NoCheck;
                policy.ApplicationPolicy.Add(new Oid(ServerUse));
                policy.ExtraStore.AddRange(authorities);
                if (offered != null)
                {
                    foreach (X509Certificate2 sent in offered.ChainPolicy.ExtraStore)
                        policy.ExtraStore.Add(new X509Certificate2(sent.RawData));
                    foreach (X509ChainElement sent in offered.ChainElements)
                        policy.ExtraStore.Add(new X509Certificate2(sent.Certificate.RawData));
                }
                // Its verdict is false either way, as the system does not know the root.
                chain.Build(leaf);
                foreach (X509ChainStatus status in chain.ChainStatus)
                {
                    if ((status.Status & ~X509ChainStatusFlags.UntrustedRoot) != 0) return Refused + status.Status;
                }
                byte[] root = chain.ChainElements[chain.ChainElements.Count - 1].Certificate.RawData;
                bool isOurs =
                    authorities.Cast<X509Certificate2>().Any(authority => authority.RawData.SequenceEqual(root));
                return isOurs ? null : Refused + "it is from another authority";
            }
        }

        static bool IsFor(X509Certificate2 certificate, string name)
        {
            IPAddress address;
            IPAddress.TryParse(name, out address);
            string wildcard = name.Count(letter => letter == '.') > 1 ? "*" + name.Substring(name.IndexOf('.')) : name;
            // In DER: a sequence of names, each a tag, a length and its bytes.
            byte[] names = certificate.Extensions[AlternativeNames]?.RawData ?? new byte[2];
            int at = 1;
            for (ReadLength(names, ref at); at < names.Length;)
            {
                byte tag = names[at++];
                int length = ReadLength(names, ref at);
                var own = new ArraySegment<byte>(names, at, length);
                at += length;
                if (address != null && tag == AddressTag && own.SequenceEqual(address.GetAddressBytes())) return true;
                if (address != null || tag != DnsNameTag) continue;
                string text = Encoding.ASCII.GetString(names, own.Offset, length);
                if (new[] { name, wildcard }.Contains(text, StringComparer.OrdinalIgnoreCase)) return true;
            }
            return false;
        }

        static int ReadLength(byte[] bytes, ref int at)
        {
            int first = bytes[at++], length = first < 0x80 ? first : 0;
            for (int left = first - 0x80; left > 0; --left) length = length << 8 | bytes[at++];
            return length;
        }
    }
}

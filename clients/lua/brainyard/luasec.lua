-- TLS for brainyard.luasocket. LuaSec checks a certificate's chain, and leaves its name to its caller.
local ssl = require("ssl")

local SUBJECT_ALTERNATIVE_NAME = "2.5.29.17"
local BUNDLES = { "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem" }

local luasec = { wrap = ssl.wrap }

---Debian's folder is read a file at a time, as needed. Other systems have only a bundle.
---@return string?
local function system_bundle()
  for _, path in ipairs(BUNDLES) do
    local file = io.open(path)
    if file then
      file:close()
      return path
    end
  end
end

---Raises an error if a file cannot be used.
---@param tls brainyard.Tls
---@return userdata
function luasec.context(tls)
  local context, cause = ssl.newcontext({
    mode = "client",
    protocol = "any",
    options = { "no_sslv3", "no_tlsv1", "no_tlsv1_1" },
    verify = "peer",
    cafile = tls.ca_file or os.getenv("SSL_CERT_FILE") or system_bundle(),
    capath = not tls.ca_file and (os.getenv("SSL_CERT_DIR") or "/etc/ssl/certs") or nil,
    certificate = tls.cert_file,
    key = tls.key_file or tls.cert_file,
  })
  return context or error(("cannot use %s: %s"):format(tls.ca_file or tls.cert_file or "TLS", cause), 0)
end

---@param connection any One whose handshake is done.
---@param name string
---@param is_address boolean
---@return boolean
function luasec.is_for(connection, name, is_address)
  local certificate = connection:getpeercertificate()
  local names = certificate and certificate:extensions()[SUBJECT_ALTERNATIVE_NAME] or {}
  name = name:lower()
  for _, own in ipairs(names[is_address and "iPAddress" or "dNSName"] or {}) do
    if own:lower() == name or (not is_address and own:lower() == name:gsub("^[^.]+(%..+%..+)$", "*%1")) then
      return true
    end
  end
  return false
end

return luasec

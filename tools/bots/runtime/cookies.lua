-- A bot's cookies. They go back to every path of the host or domain that set them, for as long as it stays.
local cookies = {}

---@param host string
---@param domain string
local function is_within(host, domain)
  return host == domain or host:sub(-#domain - 1) == "." .. domain
end

---@param link swarm.Link
---@param host string
---@param header string The value of a Set-Cookie.
function cookies.keep(link, host, header)
  local name, value, attributes = header:match("^%s*([^=;%s]+)%s*=%s*([^;]*)(.*)")
  if not name then return end
  host, attributes = host:lower(), attributes:lower()
  local domain = attributes:match(";%s*domain=%.?([^;%s]+)")
  if domain and not is_within(host, domain) then return end
  link.cookies = link.cookies or {}
  local jar = link.cookies
  for index = #jar, 1, -1 do
    if jar[index].name == name and jar[index].domain == (domain or host) then table.remove(jar, index) end
  end
  if (tonumber(attributes:match(";%s*max%-age=(%-?%d+)")) or 1) <= 0 or #name + #value > 4096 then return end
  jar[#jar + 1] = { name = name, value = value, domain = domain or host, is_wide = domain ~= nil }
  if #jar > 14 then table.remove(jar, 1) end -- So that they fit in one header.
end

--- Starts a list of headers.
---@param link swarm.Link
---@param host string
---@return string[][]
function cookies.headers_for(link, host)
  local parts = {}
  host = host:lower()
  for _, cookie in ipairs(link.cookies or {}) do
    if host == cookie.domain or cookie.is_wide and is_within(host, cookie.domain) then
      parts[#parts + 1] = cookie.name .. "=" .. cookie.value
    end
  end
  return #parts > 0 and { { "Cookie", table.concat(parts, "; ") } } or {}
end

return cookies

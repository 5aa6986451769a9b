-- The URLs and headers that an adapter gives.
local codecs = require "swarm.codecs"
local faults = require "swarm.faults"
local natives = require "swarm.natives"
local settings = require "swarm.settings"

local urls = {}

local SECURE = { tls = true, wss = true, https = true }

---@param fields table<string, any>
---@return string[] names In order, so that requests are the same on every run.
local function sorted_names(fields)
  local names = {}
  for name in pairs(fields) do
    faults.expect(name, "string", "a name")
    names[#names + 1] = name
  end
  table.sort(names)
  return names
end

--- As a query or a form is sent.
---@param fields table<string, any>
---@return string
function urls.encode_fields(fields)
  local parts = sorted_names(fields)
  for index, name in ipairs(parts) do
    parts[index] = codecs.url_encode(name) .. "=" .. codecs.url_encode(tostring(fields[name]))
  end
  return table.concat(parts, "&")
end

--- A path alone is on the target's host, over TLS if the target is.
---@param text string
---@param web_scheme "ws"|"http" What such a path is for.
---@param query table<string, any>?
---@return table url
function urls.parse(text, web_scheme, query)
  faults.expect(text, "string", "a URL")
  if text:sub(1, 1) == "/" then
    local target = settings.target
    text = web_scheme .. (SECURE[target.scheme] and "s" or "") .. "://" .. target.address .. text
  end
  if query and next(query) then text = text .. (text:find("?", 1, true) and "&" or "?") .. urls.encode_fields(query) end
  return natives.parse_url(text)
end

--- Without the query, which may hold a token.
---@param url table
---@return string
function urls.shown(url)
  return (url.url:gsub("%?.*", ""))
end

--- Appends the headers as pairs of name and value.
---@param headers table<string, any>?
---@param list string[][]
---@return string[][] list
function urls.add_headers(headers, list)
  for _, name in ipairs(headers and sorted_names(headers) or {}) do
    local value = tostring(headers[name])
    if not name:find("^[%w!#$%%&'*+.^_`|~-]+$") or value:find("[%z\r\n]") or #name + #value > 60000 then
      error(("the header %q has a line break or a malformed name, or is too long"):format(name:sub(1, 100)), 0)
    end
    list[#list + 1] = { name, value }
  end
  return list
end

return urls

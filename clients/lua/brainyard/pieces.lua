-- A message as a list of strings, so that a bulk call's copy of a large list is its only one.
local encode = require("brainyard.encode")

local MOST_JOINED = 2 ^ 15 -- Up to this, a copy costs less than one more write to the socket.

local pieces = {}

---@param list string[]
---@param first? integer
---@return integer
function pieces.size(list, first)
  local size = 0
  for index = first or 1, #list do
    size = size + #list[index]
  end
  return size
end

---Appends a field whose content is a string.
---@param out string[]
---@param field integer
---@param content string
function pieces.bytes(out, field, content)
  out[#out + 1] = encode.head(field, #content)
  out[#out + 1] = content
end

---Makes the pieces from `first` on the content of one field.
---@param out string[]
---@param first integer
---@param field integer
function pieces.enclose(out, first, field)
  table.insert(out, first, encode.head(field, pieces.size(out, first)))
end

---The same bytes, with small neighbours joined.
---@param list string[]
---@return string[]
function pieces.joined(list)
  local joined, first, size = {}, 1, 0
  for index = 1, #list do
    size = size + #list[index]
    if index == #list or size + #list[index + 1] > MOST_JOINED then
      joined[#joined + 1] = index == first and list[index] or table.concat(list, "", first, index)
      first, size = index + 1, 0
    end
  end
  return joined
end

return pieces

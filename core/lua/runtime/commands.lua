-- Hands a script's commands, and their arguments, to C++.
local budget = require "budget"
local host = require "host"
local ids = require "ids"
local values = require "values"
local views = require "views"

local type, next, error, rawequal, rawget = type, next, error, rawequal, rawget
local frame, encode, iterate, stop = host.frame, values.encode, values.iterate, budget.stop
local digits_of, word_of, take_view = ids.digits_of, ids.word_of, views.take
local add_argument, send_command = host.add_argument, host.send_command

local RAW, ID, VIEW = 0, 1, 2 -- Frame::Field::Kind.
local FREE_COMMANDS, STAGED_ROOM = host.free_commands(), 1024

---@type table<string, integer> The version's number for each name of an action or argument.
local words = {}

--- A script that writes its table in the call has been rewritten to pass this, and the sorted field names.
--- It is a function because the JIT takes those as constants.
local function FIELDS_FOLLOW() end

local commands = { words = words, FIELDS_FOLLOW = FIELDS_FOLLOW }

-- Short scalars under names that the version knows are handed over one by one; anything else, as one value.
local irregular = false

local function stage_argument(args, _, previous)
  local key, value = next(args, previous)
  if type(key) == "nil" then return nil end
  local word, kind = words[key], type(value)
  if word and (kind == "number" or kind == "boolean" or (kind == "string" and #value < 64) or digits_of[value]) then
    add_argument(word, values.encode_free(value))
    return key
  end
  irregular = true
  return nil
end

---@return integer count Of the frame's fields, with this one.
local function stage_field(count, args, key)
  local value = rawget(args, key) -- No script may run while the frame holds raw values.
  if type(value) == "nil" then return count end
  local field, view = frame.fields[count], take_view(value)
  local id = not view and word_of(value)
  if view then
    field.kind, field.word = VIEW, view
  elseif id then
    field.kind, field.word = ID, id[0]
  else
    if type(value) ~= "number" or value ~= value then value = encode(value, "args." .. key) end
    field.kind, field.value = RAW, value
  end
  field.name = words[key] or host.word(key, #key)
  return count + 1
end

---@param method string For an error.
---@param word integer
---@param awaited 0|1
---@return number id Of an awaited command.
function commands.send(method, word, awaited, args, mark, a, b, c, d, e, f)
  local count = 0
  if rawequal(mark, FIELDS_FOLLOW) then
    if a then count = stage_field(count, args, a) end
    if b then count = stage_field(count, args, b) end
    if c then count = stage_field(count, args, c) end
    if d then count = stage_field(count, args, d) end
    if e then count = stage_field(count, args, e) end
    if f then count = stage_field(count, args, f) end
  elseif type(args) == "table" then
    irregular = false
    iterate(stage_argument, args)
    if irregular then host.set_arguments(encode(args, "args", values.DEPTH + 1)) end
  elseif type(args) ~= "nil" then
    error("bb:" .. method .. " needs a table as its args, not " .. type(args))
  end
  local sent = send_command(word, awaited, count)
  if sent == 0 then stop() end
  return sent
end

--- Leaves a command without arguments for C++ to list after the batch.
---@param word integer
---@return boolean staged If not, it must be sent.
function commands.stage(word)
  local row, count = frame.row, frame.staged_count
  local sent = frame.commands_sent[row]
  if sent >= FREE_COMMANDS or count >= STAGED_ROOM then return false end
  frame.commands_sent[row], frame.staged_count = sent + 1, count + 1
  frame.staged_actions[count], frame.staged_rows[count] = word, row
  return true
end

return commands

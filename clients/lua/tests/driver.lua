-- Plays the scenario suite's requests on a world: see clients/scenarios/README.md.
local brainyard = require("brainyard")
local integers = require("brainyard.integers")

local unpack = table.unpack or unpack
local world, word

local function optional()
  local name = word()
  return name ~= "-" and name or nil
end

local CONSTANTS = { n = brainyard.null, t = true, f = false, dinf = math.huge, dnan = 0 / 0 }

local function value()
  local next_word = word()
  local kind, rest, items = next_word:sub(1, 1), next_word:sub(2), {}
  if CONSTANTS[next_word] ~= nil then
    return CONSTANTS[next_word]
  elseif kind == "i" or kind == "d" then
    return kind == "i" and brainyard.integer(rest) or tonumber(rest)
  elseif kind == "s" then
    return (rest:gsub("..", function(hex) return string.char(tonumber(hex, 16)) end))
  end
  for index = 1, tonumber(rest) do
    local key = kind == "l" and index or value()
    items[key] = value()
  end
  return kind == "m" and brainyard.map(items) or items
end

local function words_of(item)
  if item == brainyard.null or type(item) == "boolean" then
    return item == true and "t" or item == false and "f" or "n"
  elseif type(item) == "number" then
    local whole = integers.whole(item)
    return not whole and ("d%.17g"):format(item) or (math.type and "i%d" or "i%.0f"):format(whole)
  elseif type(item) == "string" then
    return "s" .. item:gsub(".", function(letter) return ("%02x"):format(letter:byte()) end)
  elseif getmetatable(item) == integers.Big then
    return "i" .. item
  end
  local parts, is_map = {}, getmetatable(item) or (next(item) ~= nil and item[1] == nil)
  for key, part in (is_map and pairs or ipairs)(item) do
    parts[#parts + 1] = (is_map and " " .. words_of(key) or "") .. " " .. words_of(part)
  end
  return (is_map and "m" or "l") .. #parts .. table.concat(parts)
end

local function say(...)
  io.write(table.concat({ ... }, " "), "\n")
end

local function decimal(id)
  return words_of(id):sub(2)
end

local function say_command(kind, command)
  say(kind, decimal(command.agent), command.action, decimal(command.id or 0), words_of(brainyard.map(command.args)))
end

local function answer_with(line_of)
  return function(answer, failure)
    say(failure and "failed " .. failure.code or line_of(answer))
  end
end

local REQUESTS = {
  import = function() world:import(word(), value()) end,
  despawn = function() world:despawn(word()) end,
  forget = function() world:forget(word()) end,
  control = function() world:control(word(), { [word()] = value() }) end,
  set = function() world:set(brainyard.integer(word()), word(), value()) end,
  overwrite = function() world:overwrite(word(), word(), value()) end,
  shared = function() world:set_shared(word(), value()) end,
  entity = function() world:set_entity(word(), word(), value()) end,
  result = function() world:result(word(), word(), value(), unpack(value())) end,
  tick = function() return words_of(world:tick(tonumber(word()))) end,
  ignore = function() world.on_command = nil end,
  poll = function() world:poll() end,
  step = function() world:step(tonumber(word())) end,
  destroy = function() world:destroy(answer_with(function() return "destroyed" end)) end,
  failure = function() return world.failure and world.failure.code or "-" end,
  close = function() world:close() end,
}

function REQUESTS.open()
  local name, options = word(), {}
  for setting in word do
    local key, text = setting:match("^(.-)=(.*)$")
    if key == "ca" then
      options.tls = { ca_file = text ~= "system" and text or nil }
    elseif key == "identity" then
      options.tls.cert_file, options.tls.key_file = text .. ".pem", text .. ".key"
    else
      local is_text = key == "addresses" or key == "token" or key == "seed"
      options[key] = key == "resume" or is_text and text or tonumber(text)
    end
  end
  if world then
    world:close()
  end
  world = brainyard.world(name, options)
  world:on("vanish", function(command)
    say_command("handled", command)
    world:despawn(command.agent)
  end)
  function world.on_command(command)
    say_command("command", command)
  end
  function world.on_cancel(cancel)
    say("cancel", decimal(cancel.agent), decimal(cancel.id))
  end
  function world.on_notice(notice)
    say("notice", notice.code, notice.agent and decimal(notice.agent) or "-", (notice.message:gsub("\n", " ")))
  end
end

function REQUESTS.spawn()
  local agent, tree, group, every = word(), word(), optional(), tonumber(word())
  world:spawn(agent, tree, value(), { group = group, every = every })
end

function REQUESTS.emit()
  local to = { agent = optional(), group = optional() }
  return words_of(world:emit(word(), value(), to))
end

function REQUESTS.export()
  local agents = {}
  for agent in word do
    agents[#agents + 1] = agent
  end
  world:export(agents, answer_with(function(brains)
    for index, brain in ipairs(brains) do
      brains[index] = brain or brainyard.null
    end
    return "exported " .. words_of(brains)
  end))
end

function REQUESTS.list()
  world:list(answer_with(function(agents)
    for index, listed in ipairs(agents) do
      for place, awaited in ipairs(listed.awaiting) do
        listed.awaiting[place] = { awaited.id, awaited.action, awaited.args }
      end
      agents[index] = { listed.agent, listed.tree, listed.awaiting }
    end
    return "listed " .. words_of(agents)
  end))
end

local function column(kind)
  if kind == "unset" then
    local unset = value()
    return column(word()):unset(unset)
  elseif kind == "texts" then
    local dictionary, indexes = value(), value()
    for row, index in ipairs(indexes) do
      indexes[row] = index + 1
    end
    return brainyard.column.texts(dictionary, indexes)
  elseif kind:find("^point") then
    return brainyard.column[kind](tonumber(word()), value())
  end
  return brainyard.column[kind == "floats" and "numbers" or kind](value())
end

local function columns()
  local keyed = {}
  for key in word do
    keyed[key] = column(word())
  end
  return keyed
end

function REQUESTS.set_many()
  world:set_many(value(), columns())
end

function REQUESTS.set_entities()
  world:set_entities(value(), columns())
end

function REQUESTS.emit_many()
  return words_of(world:emit_many(word(), value(), columns()))
end

function REQUESTS.result_many()
  local agents, ids, successes, values = value(), value(), value(), {}
  for kind in word do
    values[#values + 1] = column(kind)
  end
  world:result_many(agents, ids, successes, unpack(values))
end

function REQUESTS.on_many()
  local action, asked = word(), {}
  for kind in word do
    asked[#asked + 1] = { method = kind:match("%a+"), width = tonumber(kind:match("%d*$")), key = word() }
  end
  world:on_many(action, function(batch)
    local lists = { batch.agents, batch.command_ids or {} }
    for index, one in ipairs(asked) do
      lists[index + 2] = batch[one.method](batch, one.key, one.width)
    end
    say("batch", batch.action, words_of(lists))
  end)
end

function REQUESTS.hunt()
  local hunt = dofile((debug.getinfo(1, "S").source:sub(2):gsub("driver%.lua$", "hunt.lua")))
  return hunt(world, tonumber(word()), tonumber(word()), word() == "lists")
end

local between_requests = ...
for line in io.lines() do
  word = line:gmatch("%S+")
  if between_requests then
    between_requests()
  end
  local is_fine, answer = pcall(REQUESTS[word()])
  say(is_fine and "ok" or "refused", answer and answer:gsub("\n", " ") or nil)
  io.flush()
end

-- The driver's `hunt`. clients/scenarios/README.md describes it.
local brainyard = require("brainyard")
local integers = require("brainyard.integers")

local column, floor, WORD = brainyard.column, math.floor, integers.WORD
local PLAYERS, MOODS = 1000, { "brave", "calm", "afraid" }

local function guid(n)
  local low = n * 0x7F4A7C15
  return integers.join(false, (n * 0x9E3779B9 + floor(low / WORD)) % WORD, low % WORD)
end

-- How the game keeps its data: in lists, or in FFI arrays. `first` is the first index.
local LISTS, ARRAYS = { first = 1 }, { first = 0 }

function LISTS.new()
  return {}
end

function LISTS.in_use(list, count)
  for index = #list, count + 1, -1 do
    list[index] = nil
  end
  return list
end

function LISTS.id(id)
  return id
end

function LISTS.total(batch, key, width)
  local numbers, sum = width and batch:points(key, width) or batch:numbers(key), 0
  for index = 1, #numbers do
    sum = sum + numbers[index]
  end
  return sum
end

function LISTS.total_of_ids(batch, key)
  local ids, sum = key and batch:ids(key) or batch.agents, 0
  for index = 1, #ids do
    local id = ids[index]
    sum = sum + (type(id) == "table" and id.low or id) % 0x10000
  end
  return sum
end

function ARRAYS.new(item, count)
  return require("ffi").new(item .. "[?]", count)
end

ARRAYS.in_use = brainyard.view

function ARRAYS.id(id)
  local _, high, low = integers.split(id)
  return require("ffi").new("uint64_t", high) * WORD + low
end

function ARRAYS.total(batch, key, width)
  local numbers, sum = batch:ffi_numbers(key, width), 0
  for index = 0, batch.count * (width or 1) - 1 do
    sum = sum + numbers[index]
  end
  return sum
end

function ARRAYS.total_of_ids(batch, key)
  local ids, sum = batch:ffi_ids(key), 0
  for index = 0, batch.count - 1 do
    sum = sum + tonumber(bit.band(ids[index], 0xFFFF))
  end
  return sum
end

local function total_length(texts)
  local sum = 0
  for index = 1, #texts do
    sum = sum + #texts[index]
  end
  return sum
end

local ACTIONS = { "flee", "attack", "chase", "wander" }
local READERS = {
  flee = function(form, batch) return form.total(batch, "from", 3) end,
  attack = function(form, batch) return form.total_of_ids(batch, "target") + total_length(batch:texts("skill")) end,
  chase = function(form, batch) return form.total_of_ids(batch, "target") + form.total(batch, "speed") end,
  wander = function(form, batch) return form.total(batch, "around", 3) end,
}

local function place(j, t)
  return j % 32 * 50, floor(j / 32) * 50 + t / 4, j % 4
end

-- Gives the rows that it has filled.
local function perceive(seen, first, count, t)
  local agents, hp, pos, mood, places, rows = seen.agents, seen.hp, seen.pos, seen.mood, seen.places, 0
  for j = 0, PLAYERS - 1 do
    places[first + 3 * j], places[first + 3 * j + 1], places[first + 3 * j + 2] = place(j, t)
  end
  for k = 0, count - 1 do
    local i = k * 3571 % count
    if t == 1 or (i + t * t) % 5 ~= 0 then
      local root, row, at = (i * 7919 + floor((t + i) / 8) * 104729) % 1000003, first + rows, first + 3 * rows
      local h, x, y, z = root * root % 1000003, place(i * 31 % PLAYERS, t)
      agents[row], hp[row], mood[row] = seen.all[first + i], 5 + h % 96, floor(h / 30720) % 3 + 1
      pos[at], pos[at + 1], pos[at + 2] = x + floor(h / 96) % 80 / 4, y + floor(h / 7680) % 4 / 4, z
      rows = rows + 1
    end
  end
  return rows
end

return function(world, count, ticks, wants_lists)
  local form, answer, sum, spent = jit and not wants_lists and ARRAYS or LISTS, {}, 0, 0
  for index, action in ipairs(ACTIONS) do
    answer[index] = 0
    world:on_many(action, function(batch)
      answer[index], sum = answer[index] + batch.count, sum + form.total_of_ids(batch) + READERS[action](form, batch)
    end)
  end
  local new, in_use = form.new, form.in_use
  local seen = {
    players = new("uint64_t", PLAYERS), places = new("float", 3 * PLAYERS), all = new("uint64_t", count),
    agents = new("uint64_t", count), hp = new("float", count), pos = new("float", 3 * count),
    mood = new("uint8_t", count),
  }
  for j = 0, PLAYERS - 1 do
    seen.players[form.first + j] = form.id(guid(1000000 + j))
  end
  for i = 0, count - 1 do
    seen.all[form.first + i] = form.id(guid(i + 1))
    world:spawn(guid(i + 1), "hunt", { target = guid(1000000 + i * 31 % PLAYERS) })
  end
  for t = 1, ticks do
    local rows = perceive(seen, form.first, count, t)
    local began = os.clock()
    world:set_entities(in_use(seen.players, PLAYERS), { pos = column.points(3, in_use(seen.places, 3 * PLAYERS)) })
    world:set_many(in_use(seen.agents, rows), {
      hp = column.numbers(in_use(seen.hp, rows)),
      pos = column.points(3, in_use(seen.pos, 3 * rows)),
      mood = column.texts(MOODS, in_use(seen.mood, rows)),
    })
    world:step(t)
    spent = t > 1 and spent + os.clock() - began or 0
  end
  return ("%.0f %s %.0f"):format(spent * 1e9, table.concat(answer, " "), 4 * sum)
end

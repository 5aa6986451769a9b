-- The driver's `hunt`. clients/scenarios/README.md describes it.
local brainyard = require("brainyard")
local integers = require("brainyard.integers")

local column, floor, WORD = brainyard.column, math.floor, integers.WORD
local PLAYERS, MOODS = 1000, { "brave", "calm", "afraid" }

local function guid(n)
  local low = n * 0x7F4A7C15
  return integers.join(false, (n * 0x9E3779B9 + floor(low / WORD)) % WORD, low % WORD)
end

local function total(numbers)
  local sum = 0
  for index = 1, #numbers do
    sum = sum + numbers[index]
  end
  return sum
end

local function total_of_ids(ids)
  local sum = 0
  for index = 1, #ids do
    local id = ids[index]
    sum = sum + (type(id) == "table" and id.low or id) % 0x10000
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
  flee = function(batch) return total(batch:points("from", 3)) end,
  attack = function(batch) return total_of_ids(batch:ids("target")) + total_length(batch:texts("skill")) end,
  chase = function(batch) return total_of_ids(batch:ids("target")) + total(batch:numbers("speed")) end,
  wander = function(batch) return total(batch:points("around", 3)) end,
}

local function perceive(seen, all, t)
  local agents, hp, pos, mood, places, rows = seen.agents, seen.hp, seen.pos, seen.mood, seen.places, 0
  for j = 0, PLAYERS - 1 do
    places[3 * j + 1], places[3 * j + 2], places[3 * j + 3] = j % 32 * 50, floor(j / 32) * 50 + t / 4, j % 4
  end
  for k = 0, #all - 1 do
    local i = k * 3571 % #all
    if t == 1 or (i + t * t) % 5 ~= 0 then
      local root, target = (i * 7919 + floor((t + i) / 8) * 104729) % 1000003, 3 * (i * 31 % PLAYERS)
      local h = root * root % 1000003
      rows = rows + 1
      agents[rows], hp[rows], mood[rows] = all[i + 1], 5 + h % 96, floor(h / 30720) % 3 + 1
      pos[3 * rows - 2] = places[target + 1] + floor(h / 96) % 80 / 4
      pos[3 * rows - 1] = places[target + 2] + floor(h / 7680) % 4 / 4
      pos[3 * rows] = places[target + 3]
    end
  end
  for row = #agents, rows + 1, -1 do
    agents[row], hp[row], mood[row], pos[3 * row], pos[3 * row - 1], pos[3 * row - 2] = nil, nil, nil, nil, nil, nil
  end
end

return function(world, count, ticks)
  local answer, sum, spent, players, all = {}, 0, 0, {}, {}
  for index, action in ipairs(ACTIONS) do
    answer[index] = 0
    world:on_many(action, function(batch)
      answer[index], sum = answer[index] + #batch.agents, sum + total_of_ids(batch.agents) + READERS[action](batch)
    end)
  end
  for j = 1, PLAYERS do
    players[j] = guid(999999 + j)
  end
  for i = 1, count do
    all[i] = guid(i)
    world:spawn(all[i], "hunt", { target = players[(i - 1) * 31 % PLAYERS + 1] })
  end
  local seen = { agents = {}, hp = {}, pos = {}, mood = {}, places = {} }
  local columns = {
    hp = column.numbers(seen.hp), pos = column.points(3, seen.pos), mood = column.texts(MOODS, seen.mood),
  }
  for t = 1, ticks do
    perceive(seen, all, t)
    local began = os.clock()
    world:set_entities(players, { pos = column.points(3, seen.places) })
    world:set_many(seen.agents, columns)
    world:step(t)
    spent = t > 1 and spent + os.clock() - began or 0
  end
  return ("%.0f %s %.0f"):format(spent * 1e9, table.concat(answer, " "), 4 * sum)
end

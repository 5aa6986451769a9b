-- What the scenario suite cannot see through a driver.
local Blocks = require("brainyard.blocks")
local Lookup = require("brainyard.lookup")
local Notes = require("brainyard.notes")
local arrays = require("brainyard.arrays")
local brainyard = require("brainyard")
local decode = require("brainyard.decode")
local encode = require("brainyard.encode")
local socket = require("socket")

local function equal(actual, expected)
  if actual ~= expected then
    error(("got %s, not %s"):format(tostring(actual), tostring(expected)), 2)
  end
end

local function refused(words, call, ...)
  local is_fine, message = pcall(call, ...)
  equal(not is_fine and message:find(words, 1, true) and words or message, words)
end

local function hex(bytes)
  return (bytes:gsub(".", function(letter) return ("%02x"):format(letter:byte()) end))
end

local function frame(message)
  return encode.frame_head(#message) .. message
end

-- A world whose server is a script: each call of `replies` gives the next bytes.
local function scripted_world(replies)
  local link = { send = function() end, close = function() end, receive = function() return replies() end }
  local transport = { now = os.clock, connector = function() return function() return link end end }
  return brainyard.world("w", { transport = transport })
end

local CHECKS = {}

function CHECKS.integers_are_exact_and_work_as_keys()
  for text, bytes in pairs({
    ["18446744073709551615"] = "18ffffffffffffffffff01",
    ["9223372036854775808"] = "1880808080808080808001",
    ["-9223372036854775808"] = "10ffffffffffffffffff01",
    ["-9007199254740993"] = "108180808080808020",
    ["9007199254740991"] = "10feffffffffffff1f",
    ["-4294967296"] = "10ffffffff1f",
    ["2147483648"] = "108080808010",
  }) do
    local integer = brainyard.integer(text)
    equal(hex(encode.value(integer)), bytes)
    equal(({ [integer] = text })[decode.value(encode.value(integer))], text)
    equal(type(integer) == "table" and "" .. integer or text, text)
  end
  for _, text in ipairs({ "18446744073709551616", "-9223372036854775809", "1.0", "" }) do
    refused("is not an integer", brainyard.integer, text)
  end
end

function CHECKS.doubles_keep_their_bits()
  for bytes, number in pairs({
    ["9a9999999999b93f"] = 0.1,
    ["0100000000000000"] = 5e-324,
    ["ffffffffffff0f00"] = 2.225073858507201e-308,
    ["0000000000001000"] = 2.2250738585072014e-308,
    ["ffffffffffffefff"] = -1.7976931348623157e308,
    ["000000000000f0ff"] = -math.huge,
  }) do
    equal(hex(encode.double(number)), bytes)
    equal(decode.value(encode.value(number)), number)
  end
  equal(hex(encode.double(0)), "0000000000000000")
end

-- They are long enough for LuaJIT to compile the loops.
function CHECKS.long_lists_come_back_exactly()
  local odd = { "18446744073709551615", "9218868437227405312", "9223372036854775808", "9007199254740993", "0", "7" }
  local ids, numbers = {}, {}
  for index = 1, 900 do
    ids[index] = brainyard.integer(odd[index % 12] or "1234567890123456" .. index)
    numbers[index] = index / 4
  end
  for _, last in ipairs({ 1, 0.1, 2 ^ 24 + 1, 1e300 }) do
    numbers[#numbers] = last
    local bytes, size = arrays.pack_numbers(numbers)
    local same_ids = arrays.unpack_ids(arrays.pack_ids(ids))
    local same_numbers = arrays.unpack_numbers(size, bytes, 1, #bytes)
    for index = 1, #ids do
      equal(same_ids[index], ids[index])
      equal(same_numbers[index], numbers[index])
    end
  end
end

function CHECKS.ffi_arrays_are_sent_as_their_lists_would_be()
  if not jit then
    return refused("need LuaJIT", brainyard.view, {})
  end
  local new, view, column, sent = require("ffi").new, brainyard.view, brainyard.column, {}
  for index, list in ipairs({
    function(_, ...) return { ... } end,
    function(item, ...) return view(new(item .. "[9]", { ... }), select("#", ...)) end,
  }) do
    local world = scripted_world(function() return "" end)
    world:set_many(list("uint64_t", 7, 2 ^ 40), {
      a = column.numbers(list("double", 0.1, 2)):unset(list("bool", false, true)),
      b = column.points(2, list("float", 1, 2, 3, 4.5)),
      c = column.texts({ "calm", "brave" }, list("uint8_t", 2, 1)),
      d = column.numbers(list("int32_t", -1, 5)),
      e = column.ids(list("uint32_t", 8, 9)),
    })
    sent[index] = hex(table.concat(world.notes:take()))
  end
  equal(sent[2], sent[1])
  refused("from 0 to its array's length, 2, not 3", view, new("float[?]", 2), 3)
  for _, other in ipairs({ {}, new("float*"), new("float[2][3]"), new("struct { float x; }[2]") }) do
    refused("needs a flat FFI array", view, other)
  end
end

function CHECKS.a_batch_gives_any_argument_as_an_ffi_array()
  local big = brainyard.integer("18446744073709551615")
  local rows = {
    agents = { kind = "ids", width = 0, items = { 1, 2, big } },
    ids = {},
    arguments = { { key = "x", kind = "values", width = 0, items = { 5, { x = 0.1, y = 3 }, 9 } } },
  }
  local batch = require("brainyard.commands").batch(rows, 2, 3)
  if jit then
    equal(tostring(batch:ffi_ids()[1]) .. tostring(batch:ffi_ids("x")[1]), big .. "ULL9ULL")
    equal(batch:ffi_numbers("x")[1] + batch:ffi_numbers("x", 2)[0] + batch:ffi_numbers("absent")[1], 9 + 0.1)
  else
    refused("need LuaJIT", batch.ffi_ids, batch)
  end
end

function CHECKS.mistakes_are_named()
  local world, loop = scripted_world(function() return "" end), {}
  loop[1] = loop
  refused("is no id", world.spawn, world, 2 ^ 53, "tree")
  refused("is no id", world.set, world, -1, "x", 1)
  refused("is no id", world.despawn, world, nil)
  refused("a key must be a string", world.set, world, 1, 2, 3)
  refused("a function cannot be sent", world.set, world, 1, "x", { print })
  refused("holds itself", world.set, world, 1, "x", loop)
  refused("string or an integer", world.set, world, 1, "x", { [0.5] = 1 })
  refused("no option 'pause'", world.control, world, 1, { pause = true })
  refused("no option 'adress'", brainyard.world, "w", { adress = "a:1" })
  refused("'nowhere' is not HOST:PORT", brainyard.world, "w", { addresses = "nowhere" })
  refused("cannot use missing.pem", require("brainyard.luasocket").connector, { ca_file = "missing.pem" })
  for _, text in ipairs({ "\128", "\192\175", "a\228\184", "\237\160\128", "\244\144\128\128" }) do
    refused("not valid UTF-8", world.set, world, 1, "x", text)
  end
  equal(table.concat(world.notes:take()), "")
end

function CHECKS.mistakes_in_bulk_calls_are_named()
  local world, column, most = scripted_world(function() return "" end), brainyard.column, Blocks.most_call_bytes
  Blocks.most_call_bytes = 100
  for _, case in ipairs({
    { "'x' is refused: it was not made by", { 1 }, { x = { 1 } } },
    { "'x' is refused: it has a string among", { 1 }, { x = column.numbers({ "1" }) } },
    { "'x' is refused: its numbers must be a list", { 1 }, { x = column.points(2, 5) } },
    { "'x' is refused: its flag 1 is no boolean", { 1 }, { x = column.bools({ 0 }) } },
    { "'x' is refused: it has the index 0", { 1 }, { x = column.texts({ "a" }, { 0 }) } },
    { "'x' is refused: -1 is no id", { 1 }, { x = column.ids({ -1 }) } },
    { "a key must be a string", { 1 }, { column.ids({ 1 }) } },
    { "the columns must be a table", { 1 }, "x" },
    { "the ids must be a list", { [7] = true }, {} },
    { "is no id", { 0.5 }, {} },
    { "a bulk call may hold", { 1 }, { x = column.texts({ ("a"):rep(100) }, { 1 }) } },
    { "a bulk call may hold", { ("1"):rep(13):byte(1, -1) }, {} },
  }) do
    refused(case[1], world.set_many, world, case[2], case[3])
    refused(case[1], world.emit_many, world, "hit", case[2], case[3])
  end
  refused("'value 1' is refused", world.result_many, world, { 1 }, { 1 }, { true }, nil, column.ids({ 1 }))
  Blocks.most_call_bytes = most
  equal(table.concat(world.notes:take()), "")
end

function CHECKS.a_table_that_is_changed_in_place_is_sent_again()
  local world, position = scripted_world(function() return "" end), { x = 1, y = 2 }
  for _, case in ipairs({ { 1, true }, { 1, false }, { 3, true } }) do
    position.x = case[1]
    world:set(1, "pos", position)
    equal(table.concat(world.notes:take()) ~= "", case[2])
  end
end

function CHECKS.poll_carries_on_after_a_handler_fails()
  local waiting, seen = frame("\34\0"), ""
  local world = scripted_world(function()
    local bytes = waiting
    waiting = ""
    return bytes
  end)
  world:poll()
  equal(world:tick(1), true)
  waiting = frame(encode.bytes(5, "\8\1\50\0\50\2go\58\3\1\2\3\66\3\1\1\1"))
  world:on("go", function(command)
    seen = seen .. command.agent
    return command.agent == 2 and world:poll()
  end)
  refused("while a handler is running", world.poll, world)
  world:poll()
  equal(seen, "123")
end

function CHECKS.what_comes_and_goes_leaves_nothing_behind()
  local notes, kilobytes = Notes.new(10), {}
  for round = 1, 2 do
    for tick = round * 10000, round * 10000 + 4095 do
      notes.agents:set(notes.agents:row(1), "threat." .. tick, encode.null)
      notes:take()
    end
    for agent = round * 10000, round * 10000 + 4095 do
      notes:spawn(agent, "tree", "wolf", { hp = 1 }, {})
      notes:despawn(agent)
    end
    collectgarbage()
    kilobytes[round] = collectgarbage("count")
  end
  assert(kilobytes[2] < kilobytes[1] + 100, kilobytes[2] - kilobytes[1])
end

function CHECKS.names_are_looked_up_without_waiting()
  local server = assert(socket.udp())
  assert(server:setsockname("127.0.0.1", 0))
  server:settimeout(0.01)
  Lookup.port, Lookup.hosts_file, Lookup.resolver_file = select(2, server:getsockname()), os.tmpname(), os.tmpname()
  for path, text in pairs({
    [Lookup.hosts_file] = "# 192.0.2.9 listed\r\n192.0.2.1\tother Listed # no\r\n",
    [Lookup.resolver_file] = "nameserver 127.0.0.1\nsearch a.test b.test\noptions ndots:2\n",
  }) do
    local file = assert(io.open(path, "w"))
    file:write(text)
    file:close()
  end
  local RECORDS = {
    ["ai.ns.b.test 1"] = "\0\2\0\0\0\0%s\192\12\0\5\0\1\0\0\0\0\0\3\1c\0\1c\0\0\1\0\1\0\0\0\0\0\4\192\0\2\7",
    ["six.test 28"] = "\0\1\0\0\0\0%s\192\12\0\28\0\1\0\0\0\0\0\16\32\1\13\184" .. ("\0"):rep(11) .. "\1",
  }
  local function look_up(host)
    local lookup, asked = Lookup.start(host), {}
    while not lookup:poll() do
      local packet, address, port = server:receivefrom()
      if packet then
        local name = packet:sub(14, -6):gsub("[\1-\31]", ".") .. " " .. packet:byte(-3)
        local before, after = (RECORDS[name] or "\0\0\0\0\0\0%s"):match("^(.-)%%s(.*)$")
        asked[#asked + 1] = asked[#asked] ~= name and name or nil
        local code = RECORDS[name] and "\129\128" or "\129\131"
        server:sendto(packet:sub(1, 2) .. code .. "\0\1" .. before .. packet:sub(13) .. after, address, port)
      end
    end
    return table.concat(lookup:poll(), ",") .. " after " .. table.concat(asked, ",")
  end
  equal(look_up("listed"), "192.0.2.1 after ")
  equal(look_up("ai.ns"), "192.0.2.7 after ai.ns.a.test 1,ai.ns.b.test 1")
  equal(look_up("six.test."), "2001:0db8:0000:0000:0000:0000:0000:0001 after six.test 1,six.test 28")
  equal(look_up("none.test."), " after none.test 1,none.test 28")
  os.remove(Lookup.hosts_file)
  os.remove(Lookup.resolver_file)
end

function CHECKS.the_documented_loop_outlives_a_handlers_error_and_ends_at_close()
  local page = assert(io.open("../../docs/clients/lua.md"))
  local loop = page:read("*a"):match("```lua\n(skynet%.start.-)```")
  page:close()
  local world, frames, logged = scripted_world(function() return nil, "gone" end), 0, {}
  function world.on_notice()
    error("out of cheese")
  end
  local function run(body)
    body()
  end
  local skynet = { start = run, fork = run, now = os.clock, error = function(fault) logged[#logged + 1] = fault end }
  function skynet.sleep()
    frames = frames + 1
    assert(frames <= 3, "the loop goes on after close")
    return frames == 3 and world:close()
  end
  local service = assert((loadstring or load)("local skynet, brainyard = ... " .. loop))
  service(skynet, { world = function() return world end })
  equal(frames .. " " .. #logged .. " " .. logged[1]:match("out of cheese"), "3 1 out of cheese")
end

local count = 0
for _, check in pairs(CHECKS) do
  check()
  count = count + 1
end
print(("%s: %d checks passed"):format(arg[-1], count))

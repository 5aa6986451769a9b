#include "tests/projects/random_lua.hpp"

namespace brainyard::sim {
namespace {

constexpr std::string_view kHelpers = R"(
local grid, cache = { 3, 1, 4, 1, 5, 9, 2, 6 }, {}
local function number(x) return type(x) == "number" and x or 2 end
local function sum(...) local n = 0 for i = 1, select("#", ...) do n = n + number((select(i, ...))) end return n end
local function upto(list, ...) local n = 0 for i = 1, #list do if number(list[i]) <= (...) then n = n + 1 end end return n end
local function depth(n) if not (n > 0 and n < 40) then return 0 end return 1 + depth(n - 1) end
local function endless(n) local p, q = n, n return p + endless(q + 1) end
local function spread(...) return 1 + spread(1, ...) end
local function both(x) return x, x end
local Vec = {}
Vec.__index = Vec
local function vec(x, y) return setmetatable({ x = x, y = y }, Vec) end
function Vec.__add(p, q) return vec(p.x + q.x, p.y + q.y) end
function Vec.__concat(...) return "vec" end
function Vec:length() return math.sqrt(self.x ^ 2 + self.y ^ 2) end
local function shown(x) return type(x) == "number" and ("%.17g"):format(x) or tostring(x) end
)";

constexpr std::string_view kLocals = R"(
  local me = tonumber(bb:id()) % 1000
  local a, b, c, i = number(bb:get("a")), me % 7, bb:tick(), 1
  local s, l, r, v = "wolf", { a, b, 3 }, { x = b, seen = false }, bb:get("target")
)";

constexpr std::string_view kReport = R"(
  bb:emit("state", { a = shown(a), b = shown(b), c = shown(c), s = s:sub(1, 40), l = #l, x = shown(r.x) .. shown(v) })
)";

// $n is a number, $t text, $b a truth, $v any value, $S a statement and $X a mistake. $I is an id, $P a point
// and $F a statement about the field. With `plain`, there are only choices that nest no further.
std::string_view lua_placeholder(char letter, bool plain) {
  switch (letter) {
    case 'd':
      return "0;1;2;3;4;5;7;9";
    case 'w':
      return "a;b;c";
    case 'N':
      return "a;b;c;i;i;$d;$d;$d.25;(-$d);#l;#s;number(r.x);number(l[i]);grid[i % 8 + "
             "1];number(v);me;2147483647;1e15";
    case 'n':
      return plain ? "$N"
                   : "$N;$N;$N;$N;($n + $n);($n - $n);($n * $n);($n / $N);($n % $N);($N) ^ "
                     "$N;-($n);math.$m($n);"
                     "math.$M($n, $n);math.max($n, '7', $n);bit.$B($N % 1000, $d);sum($n, $v, "
                     "both($n));upto(l, $n, 0);"
                     "depth($n);(vec($n, 1) + vec(b, $n)):length();bb:random($d + 1);math.random();($b and "
                     "$n or $n);"
                     "(tonumber($t) or 0);(s:byte($N) or 0);(s:find($p) or 0);number(bb:entity($d, 'hp'));"
                     "number(bb:get('$k'));number((select('2', $v, $n, $v)));#bb:events('hit');#r;#{ $v, "
                     "select(1, $v, $v, $v, nil, $v, $v) }";
    case 'm':
      return "floor;floor;ceil;abs;sqrt;sin;cos;exp;log;atan;tanh;modf";
    case 'M':
      return "min;max;fmod;atan2;pow";
    case 'B':
      return "band;bor;bxor;lshift;rshift";
    case 'k':
      return "a;b;n;k;xs;box;own;group.focus";
    case 'p':
      return "'o';'%d+';'^%a';'(.)%1';'l.-f'";
    case 't':
      return plain ? "s;'bite';'12'"
                   : "s;s;'bite';'12';($t .. $n .. $t);(s .. '' .. vec(1, 2));tostring($v);s:sub($N, "
                     "$N);s:upper();"
                     "('%5.2f %s'):format($n, $t);(s:gsub($p, '%0-'));('ab'):rep($d);table.concat(grid, ',', "
                     "1, $d % 8);type($v)";
    case 'b':
      return plain ? "a < b;i % 3 == 0;r.seen"
                   : "$n < $n;$n >= $n;$n == $n;i % 3 == 0;i > 1$d;me > 2$d;r.seen;not v;$t < $t;($b "
                     "and $b);($b or $b)";
    case 'v':
      return plain ? "v;nil;true;$N"
                   : "v;nil;true;false;$n;$n;$t;r.x;r.seen;l[i];r[i];bb:get('$k');{ $n, $n };{ x = $n }";
    case 'S':
      return plain ? "$w = $N\n"
                   : "$w = $n\n;$w = $n\n;$w = $w + $n\n;s = ($t):sub(1, 60)\n;v = $v\n;r.x = $v\n;r[$d] = "
                     "$v\n;r[s] = $n\n;"
                     "r.seen = $b\n;r = { x = $N, seen = $b }\n;r = { seen = true, x = 1 }\n;r = { $N, $N, "
                     "$N, x = 0 }\n;"
                     "r[1], r[2] = nil\n;l = { $n, $n, both($n) }\n;l[#l + 1] = $n\n;l[#l] = nil\n;"
                     "table.insert(l, 1, $n)\n;v = table.remove(l)\n;table.sort(l, function(p, q) return p > "
                     "q end)\n;"
                     "if $b then\n$S$Send\n;if $b then\n$Selse\n$Send\n;"
                     "for i = 1, 2$d do\n$S$S$Send\n;for i = 1, 4$d do\n$S$Send\n;for i = 9, $N % 5, -1 "
                     "do\n$Send\n;"
                     "for i = 1, $n % 9 do\n$Sif $b then break end\nend\n;"
                     "for i, item in ipairs { unpack(l, 1, math.min(#l, 6)) } do\nc = c + item\n$Send\n;"
                     "for key, item in pairs(r) do\nc = c * 0.5 + number(item) + number(key)\nend\n;"
                     "do local i = 0 repeat\ni = i + 1\n$Suntil i > $d end\n;"
                     "do local function add(x) a = a + x return a end\nb = add($n) + add(1) end\n;"
                     "v = pcall(function()\n$Sif $b then error('no') end\nend)\n;setmetatable(r, nil)\n;"
                     "bb:set('$k', $v)\n;bb:emit('act', { power = number($N) % 9 })\n;bb:memory().n = $v\n;"
                     "bb:send($d + 1, 'hit', $d)\n";
    case 'X':
      return "while true do end\n;while true do\n$Send\n;while true do r = { r, $n } end\n;"
             "while true do l[#l + 1] = function() return a end end\n;while true do s = s .. s end\n;"
             "while true do v = 'k' .. i i = i + 1 end\n;while true do bb:emit('flood') end\n;"
             "while true do bb:request('flood', { n = 1 }) end\n;while true do bb:send('world', 'hit', l) "
             "end\n;"
             "while not bb:get('group.goal') do bb:set('group.goal', 9) end\n;while true do pcall(error) "
             "end\n;"
             "while true do bb:set('key' .. i, i) i = i + 1 end\n;while true do print(a) end\n;"
             "a = endless(1)\n;pcall(endless, 1)\n;a = spread()\n;a = v.missing.field\n;a = a + {}\n;s = s "
             ".. nil\n;"
             "r[0 / 0] = 1\n;total = 1\n;bb:gte('hp')\n;bb:set('own', print)\n;bb:emit('act', { n = 0 / 0 "
             "})\n;"
             "r.self = r bb:set('own', r)\n;bb:set('own', ('x'):rep(10000) .. bb:tick())\n;"
             "v = ('a'):rep(3000):find('.-.-.-b')\n;for _ in (nil):each() do end\n;"
             "cache[bb:id()] = {} for i = 1, 3600 do cache[bb:id()][i] = { i, i } end\n;"
             "while true do cache[#cache + 1] = ('x'):rep(20000) .. #cache end\n";
    case 'I':
      return "bb:get('foe');bb:get('foe');bb:id();bb:nearest($d$f);bb:near($d$f)[1];bb:members()[2];"
             "brainyard.id('18446744073709551000')";
    case 'f':
      return ";;, function(id) return bb:entity(id, 'team') ~= bb:get('team') end;"
             ", function(id, far) return far > 1 and id ~= bb:get('foe') end";
    case 'P':
      return "bb:get('pos');bb:get('pos');bb:entity($I, 'pos');{ $N, $N };{ x = $N, y = $d }";
    case 'F':
      return "v = $I\n;v = $P\n;$w = bb:count_near($d$f)\n;$w = #bb:near_point($P, $d$f)\n;"
             "$w = number(bb:entity($I, 'hp'))\n;r.seen = $I == $I\n;r[$I or 1] = $N\n;s = tostring($I)\n;"
             "s = tostring(bb:get('kind'))\n;r.seen = bb:entity($I, 'kind') == 'wolf'\n;"
             "do local p = $P if type(p) == 'table' then a, b = number(p[1] or p.x), number(p[2] or p.y) end "
             "end\n;"
             "do local p = $P if type(p) == 'table' then p[1] = $N bb:set('home', p) end end\n;"
             "for _, id in ipairs(bb:near($d$f)) do\nc = c + number(bb:entity(id, 'hp'))\nend\n;"
             "for i = 1, 2$d do\n$Fend\n;bb:set('foe', $I)\n;bb:set('pos', $P)\n;bb:set('kind', $t)\n;"
             "bb:emit('move', { to = $P, at = $I, kind = bb:get('kind') })\n;bb:memory().foe = $I\n;"
             "bb:send($I or 1, 'seen', $P)\n";
    case 'G':
      return "true;true;bb:tick() > $d;me % 5 == 0;me == 3";
    case 'R':
      return "true;true;$b;$b;false;'running';'waiting';true, $n";
    default:
      return "";
  }
}

class LuaWriter {
 public:
  LuaWriter(Dice& dice, bool careless, bool field) : dice_(dice), careless_(careless), field_(field) {}

  std::string script() {
    std::string text(kHelpers);
    for (int task = 0; task < kRandomTasks; ++task) {
      text += "brainyard.task('Random" + std::to_string(task) + "', { run = " + function("$R");
      if (dice_.percent(30)) text += ", abort = " + function("nil");
      text += " })\n";
    }
    text += "brainyard.node('RandomParent', { children = 1, run = function() return 1 end, after = ";
    text += function(careless_ ? "1;$b" : "$b") + " })\n";
    text +=
        "brainyard.node('RandomParallel', { parallel = true, run = function() return 1 end,\n"
        "after = function(bb, _, child, ok) return ok or child < bb:children() and child + 1 or 'running' "
        "end })\n";
    if (dice_.percent(25)) text += "brainyard.watch('a', " + function("nil") + ")\n";
    return text;
  }

 private:
  std::string function(std::string_view results) {
    std::string text = "function(bb)" + std::string(kLocals);
    for (std::size_t count = dice_.between(1, 6); count > 0; --count) text += expand(field_ ? "$S;$F" : "$S");
    if (careless_ && dice_.percent(35)) text += expand("if $G then\n$Xend\n");
    return text.append(kReport) + "return " + expand(results) + "\nend";
  }

  std::string expand(std::string_view choices) {
    int choices_left = 40;
    return dice_.expand(choices, [&](char letter) { return lua_placeholder(letter, --choices_left < 0); });
  }

  Dice& dice_;
  bool careless_;
  bool field_;
};

}  // namespace

std::string random_script(Dice& dice, bool careless, bool field) {
  return LuaWriter(dice, careless, field).script();
}

}  // namespace brainyard::sim

"""The hunt workload played by hand, for the answer that each driver's `hunt` must give."""
PLAYERS = 1000
BRAVE = 0  # Of the moods brave, calm and afraid.


def guid(n):
    return n * 0x9E3779B97F4A7C15 % 2**64


def place(j, t):
    return j % 32 * 50, j // 32 * 50 + t / 4, j % 4


def perception(agents, t):
    """Gives i, hp, pos and mood, for the agents that are sent any in this tick."""
    for k in range(agents):
        i = k * 3571 % agents
        if t == 1 or (i + t * t) % 5:
            root = (i * 7919 + (t + i) // 8 * 104729) % 1000003
            h = root * root % 1000003
            x, y, z = place(i * 31 % PLAYERS, t)
            yield i, 5 + h % 96, (x + h // 96 % 80 / 4, y + h // 7680 % 4 / 4, z), h // 30720 % 3


def right_answer(agents, ticks):
    """The counts of flee, attack, chase and wander, and the sum that README.md describes."""
    seen, wakes = [None] * agents, [None] * agents
    counts, total = [0] * 4, 0
    for t in range(1, ticks + 1):
        for i, *values in perception(agents, t):
            seen[i] = values
        for i, (hp, pos, mood) in enumerate(seen):
            if wakes[i]:
                wakes[i] = wakes[i] if t < wakes[i] else None
                continue
            j = i * 31 % PLAYERS
            target, there = guid(1000000 + j) & 0xFFFF, place(j, t)
            far = (pos[0] - there[0]) ** 2 + (pos[1] - there[1]) ** 2 + (pos[2] - there[2]) ** 2
            if hp < 20 and mood != BRAVE:
                action, arguments, wakes[i] = 0, sum(there), t + 3
            elif far <= 1.5**2:
                action, arguments, wakes[i] = 1, target + len("bite"), t + 2
            elif far <= 10**2:
                action, arguments = 2, target + 3
            else:
                action, arguments = 3, sum(pos)
            counts[action] += 1
            total += (guid(i + 1) & 0xFFFF) + arguments
    return [*counts, int(4 * total)]

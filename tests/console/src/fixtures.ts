// Trees for the browser tests and the screenshots.

export const WOLF = `{
  "name": "wolf",
  "team": {"owner": "mei", "ticket": 18446744073709551615},
  "root": {"id": 1, "name": "ReactiveSelector", "children": [
    {"id": 2, "name": "Sequence", "children": [
      {"id": 3, "name": "Check", "args": {"value": "hp < 30"}},
      {"id": 4, "name": "Command", "args": {"action": "flee", "await": true}}
    ]},
    {"id": 5, "name": "Sequence", "colour": "red", "children": [
      {"id": 6, "name": "Check", "args": {"value": "night"}},
      {"id": 7, "name": "Wait", "args": {"time": 1.50}}
    ]},
    // The rest of the time.
    {"id": 8, "name": "Command", "args": {"action": "graze", "await": true}}
  ]}
}
`;

export const DOOR = {
  root: {
    id: 1,
    name: "StateMachine",
    args: { initial: "shut" },
    children: [
      {
        id: 2,
        name: "State",
        args: { state: "shut" },
        children: [{ id: 3, name: "Transition", args: { to: "open", when: "push > 5" } }],
      },
      { id: 4, name: "State", args: { state: "open" } },
    ],
  },
};

const MOODS = [
  "巡逻",
  "追击玩家",
  "释放技能",
  "血量过低时撤退并呼叫同伴",
  "回到出生点",
  "守护首领",
  "搜索目标",
];

/** Exactly 500 nodes, with Chinese names, descriptions and variables. Agents choose by 阶段 and 距离. */
export function largeTree(): object {
  let id = 0;
  const node = (name: string, fields: object, children?: () => object[]): object => ({
    id: ++id,
    name,
    ...fields,
    children: children?.(),
  });
  const mood = (at: number): string => MOODS[at % MOODS.length] ?? "";
  const tactic = (phase: number, at: number): object =>
    node("Sequence", { desc: `${mood(at + phase)}（第 ${at + 1} 式）` }, () => [
      node("Check", { args: { value: `距离 < ${(at + 1) * 4}` } }),
      node("Command", { args: { action: mood(at + phase).slice(0, 4) }, input: ["目标"] }),
      node("Wait", { args: { time: 0.4 + at / 10 } }),
    ]);
  const phase = (at: number): object =>
    node("Sequence", { desc: `第 ${at + 1} 阶段：${mood(at)}` }, () => [
      node("Check", { args: { value: `阶段 == ${at + 1}` } }),
      node("Selector", {}, () => Array.from({ length: 17 }, (_, each) => tactic(at, each))),
    ]);
  const root = node("Selector", { desc: "世界首领：按阶段选择战术" }, () => [
    ...Array.from({ length: 7 }, (_, at) => phase(at)),
    node("Event", { args: { name: "狂暴" } }),
    node("Wait", { args: { time: 1 } }),
  ]);
  return { desc: "五百个节点的世界首领", root };
}

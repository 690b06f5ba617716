op: ScatterAddCustom
soc: [Ascend950PR_9599]
inputs:
  - {name: base, shape: [200, H], range: [-100, 100]}
  - {name: ids, shape: [U], range: [0, 199]}
  - {name: updates, shape: [U, H], range: [-100, 100]}
shapes: [{U: 1, H: 1}, {U: 777, H: 3}, {U: 131, H: 1024}, {U: 500, H: 77}]

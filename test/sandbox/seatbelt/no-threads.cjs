// For the warden. On Linux, unlike macOS, each of its threads has an id by which it would end itself.
const fs = require('node:fs');

const kill = process['_kill'];
process['_kill'] = (pid, signal) =>
  kill(pid, 0) === 0 && !fs.existsSync(`/proc/self/task/${pid}`) ? kill(pid, signal) : -1;

// Keep to syntax that old versions of Node can parse: they are whom this speaks to.
const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);

// The build tools load ES modules with `require`, which came to 20.19 and 22.12 but never to 21.
if (!(major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19))) {
  console.error(
    `Muster needs Node 20.19, or 22.12 or newer, and this is Node ${process.versions.node}. ` +
      'Install a current one from https://nodejs.org and try again.',
  );
  process.exit(1);
}

import type { KnownTool } from '../../protocol/tools.ts';
import { LAUNCHERS } from './outfit.ts';

interface Tool {
  /** What it may be installed as, the most usual first. */
  commands: string[];
  /** Its command in a session, and the arguments that this always has. */
  name: string;
  flags?: string[];
  /** Programs that come with it. */
  companions?: string[];
  /** A file beside the program by which its folder is known as its own installation. */
  marker?: RegExp;
  env?: Record<string, string>;
  /** Shell scripts. The first is quick and prints a version, and the second does a little real work. */
  version: string;
  proof: string;
  /** What a session is told. */
  guide: string;
}

const CHROMIUM = `${LAUNCHERS}/chromium`;

export const TOOLS: Record<KnownTool, Tool> = {
  'ios-simulator': {
    commands: ['/Applications/Xcode.app/Contents/Developer/usr/bin/simctl'],
    name: 'simctl',
    env: { DEVELOPER_DIR: '/Applications/Xcode.app/Contents/Developer' },
    version: "simctl list runtimes | grep '^iOS'",
    proof: 'simctl list devices available | grep -q iPhone',
    guide: 'The iOS simulator is here: use `xcrun simctl` and `xcodebuild`.',
  },
  browser: {
    commands: [
      'chromium',
      'chromium-browser',
      'google-chrome',
      'google-chrome-stable',
      'microsoft-edge',
      '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
      '/Applications/Chromium.app/Contents/MacOS/Chromium',
    ],
    name: 'chromium',
    // Its own sandbox cannot always be made inside ours, which holds it as it does any program.
    flags: [
      '--headless',
      '--no-sandbox',
      '--disable-gpu',
      '--no-first-run',
      '--disable-background-networking',
    ],
    marker: /^resources\.pak$/,
    env: { CHROME_BIN: CHROMIUM, CHROME_PATH: CHROMIUM, PUPPETEER_EXECUTABLE_PATH: CHROMIUM },
    version: 'chromium --version',
    proof: "chromium --no-proxy-server --screenshot=shot.png 'data:text/html,<p>Muster' && test -s shot.png",
    guide:
      'A headless browser is here: `chromium --screenshot=/tmp/shot.png URL`. Its path for a library is in $CHROME_BIN.',
  },
  blender: {
    commands: ['blender', '/Applications/Blender.app/Contents/MacOS/Blender'],
    name: 'blender',
    marker: /^blender-launcher$/,
    version: 'blender --version',
    proof: `blender --background --factory-startup --python-expr \\
      'import bpy, os; bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("a.blend"))' && test -s a.blend`,
    guide: 'Blender is here, with no display: `blender --background`.',
  },
  docker: {
    commands: ['docker'],
    name: 'docker',
    version: 'docker --version',
    proof: 'docker version',
    guide:
      'Docker is here. Its engine runs outside your sandbox, so a bind mount would show the wrong files: never ' +
      'mount a path, and use `docker build` or `docker cp`. Published ports are not on your localhost.',
  },
  ffmpeg: {
    commands: ['ffmpeg'],
    name: 'ffmpeg',
    companions: ['ffprobe'],
    version: "ffmpeg -version >said && sed 's/ Copyright.*//' said",
    proof: 'ffmpeg -v error -f lavfi -i sine=duration=0.1 tone.flac && test -s tone.flac',
    guide: 'FFmpeg is here: `ffmpeg`.',
  },
};

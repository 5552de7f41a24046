// Loaded into each Node process that the tests start, through NODE_OPTIONS. If the process is a
// known runner, this joins it, whatever script or package manager it was started by.
'use strict';

const fs = require('fs');

const RUNNERS = {
  jest: /\/jest(-cli)?\/bin\/jest\.js$/,
  vitest: /\/vitest\/vitest\.mjs$/,
  mocha: /\/mocha\/(bin\/_?mocha(\.js)?|lib\/cli\/cli\.js)$/,
};
const WORKERS = /\/(jest-worker|tinypool|vitest\/dist)\//;
const BUILDERS = /\/node_modules\/@?(esbuild|rollup|vite|jest-haste-map)\//;

function mainFile() {
  try {
    return fs.realpathSync(process.argv[1]);
  } catch (error) {
    return '';
  }
}

function start() {
  const recorder = require('./recorder.cjs');
  const main = mainFile();
  const name = Object.keys(RUNNERS).find((runner) => RUNNERS[runner].test(main));
  // A runner that a test starts is that test's own business.
  const isOutermost = name && !process.env.GIT_TRIM_NODE_SESSION;
  if (isOutermost) require(`./${name}.cjs`).join(main);
  if (!Object.keys(recorder.request.watched).length) return;

  const lines = require('./lines.cjs');
  if (name === 'jest' || name === 'vitest' || WORKERS.test(main)) {
    // These map lines themselves, but only in their own workers.
    lines.noticeChildren((description) => !WORKERS.test(description) && !BUILDERS.test(description));
  } else if (name === 'mocha' || !main.includes('/node_modules/')) {
    lines.watch();
  } else {
    lines.noticeLoading();
  }
}

const isNode = !process.versions.deno && !process.versions.bun;
if (isNode && process.env.GIT_TRIM_NODE && fs.existsSync(process.env.GIT_TRIM_NODE)) start();

// Mocha takes one reporter and adds files to those of its settings, so this joins its classes.
'use strict';

const path = require('path');
const recorder = require('./recorder.cjs');

function join(main) {
  let Mocha;
  try {
    Mocha = require(main.slice(0, main.lastIndexOf('/mocha/') + '/mocha/'.length));
  } catch (error) {
    return;
  }
  if (!Mocha.prototype || !Mocha.prototype.loadFilesAsync) return;
  const { loadFilesAsync, run } = Mocha.prototype;
  const selected = recorder.selectedFiles();
  // The first process may only start a second one, so the session begins with the run.
  const isOutermost = () => !process.env.GIT_TRIM_NODE_SESSION;

  Mocha.prototype.loadFilesAsync = function (...options) {
    if (selected.length && isOutermost()) {
      this.files = this.files.filter((file) => selected.includes(path.resolve(file)));
    }
    return loadFilesAsync.apply(this, options);
  };

  Mocha.prototype.run = function (...options) {
    if (!isOutermost()) return run.apply(this, options);
    recorder.startSession('mocha');
    this.options.bail = recorder.request.fail_fast;
    setBail(this.suite, recorder.request.fail_fast);
    return follow(run.apply(this, options));
  };
}

function setBail(suite, bail) {
  suite.bail(bail);
  suite.suites.forEach((inner) => setBail(inner, bail));
}

function follow(runner) {
  const lines = require('./lines.cjs');
  let file;
  let names = [];
  const endFile = () => {
    lines.credit(names);
    names = [];
  };
  const record = (result) => (test) => {
    const name = recorder.testName(test.file || file || '', test.titlePath());
    if (result !== 'skipped') names.push(name);
    recorder.write([['result', 'mocha', result, name]]);
  };
  runner.on('suite', (suite) => {
    if (suite.file !== file) endFile();
    file = suite.file;
  });
  runner.on('pass', record('passed'));
  runner.on('fail', record('failed'));
  runner.on('pending', record('skipped'));
  runner.on('end', endFile);
  return runner;
}

module.exports = { join };

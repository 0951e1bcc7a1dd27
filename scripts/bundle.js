// Writes the archive that the Terraform module uploads: the functions' bundle, and a lock file for the libraries that are not in it.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join, relative } from 'node:path';
import { build } from 'esbuild';
import JSZip from 'jszip';
import { functionsOptions } from './functions-options.js';

const root = functionsOptions.absWorkingDir;
const [target = join(root, 'dist/functions.zip')] = process.argv.slice(2);
const lock = JSON.parse(readFileSync(join(root, 'package-lock.json'), 'utf8'));

const { outputFiles, metafile } = await build({
  ...functionsOptions,
  outdir: '.',
  write: false,
  metafile: true,
});

const imported = Object.values(metafile.outputs)
  .flatMap(({ imports }) => imports)
  .filter(({ external, path }) => external && !isBuiltin(path))
  .map(({ path }) => /^(@[^/]+\/)?[^/]+/.exec(path)[0]);

/** The lock file's key for the copy of `name` that Node finds from the package at `from`. */
function locate(name, from) {
  const key = `${from && `${from}/`}node_modules/${name}`;
  if (key in lock.packages) return key;
  if (!from) throw new Error(`package-lock.json lacks ${name}`);
  return locate(name, from.slice(0, Math.max(0, from.lastIndexOf('/node_modules/'))));
}

const dependencies = {};
for (const name of [...new Set(imported)].sort()) {
  if (!lock.packages[''].dependencies[name]) throw new Error(`${name} is imported, and is not a dependency`);
  dependencies[name] = lock.packages[locate(name, '')].version;
}

// A Set's loop also visits what is added on the way.
const needed = new Set(Object.keys(dependencies).map((name) => locate(name, '')));
for (const key of needed) {
  const entry = lock.packages[key];
  const peers = Object.keys(entry.peerDependencies ?? {}).filter(
    (name) => !entry.peerDependenciesMeta?.[name]?.optional,
  );
  for (const name of [...Object.keys({ ...entry.dependencies, ...entry.optionalDependencies }), ...peers]) {
    needed.add(locate(name, key));
  }
}

// No scripts: Google's buildpack would run one named `build`.
const identity = { name: `${lock.name}-functions`, version: lock.version };
const packages = Object.fromEntries(Object.entries(lock.packages).filter(([key]) => needed.has(key)));
const manifests = {
  'package.json': { ...identity, private: true, type: 'module', main: 'index.js', dependencies },
  'package-lock.json': {
    ...identity,
    lockfileVersion: lock.lockfileVersion,
    requires: true,
    packages: { '': { ...identity, dependencies }, ...packages },
  },
};

// One date for all, so that the same source gives the same bytes and Terraform has nothing to deploy.
const options = { date: new Date('2000-01-01T00:00:00Z'), unixPermissions: 0o100644 };
const zip = new JSZip();
for (const { path, text } of outputFiles) zip.file(relative(root, path), text, options);
for (const [name, json] of Object.entries(manifests)) zip.file(name, JSON.stringify(json, null, 2), options);

mkdirSync(dirname(target), { recursive: true });
writeFileSync(target, await zip.generateAsync({ type: 'nodebuffer', platform: 'UNIX' }));

// Tests reach only the servers that they start, whatever the developer's shell is set up for.
process.env.METADATA_SERVER_DETECTION = 'none';
for (const name of Object.keys(process.env)) {
  if (/^(MCPOP_|GOOGLE_|GCLOUD_)|_EMULATOR_HOST$|^(https?|all|no)_proxy$/i.test(name))
    delete process.env[name];
}

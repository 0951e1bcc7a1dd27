/** V8's bytecode suits only the Node that made it, and V8 itself does not check all of this. */
export const CODE_CACHE = `cli.${process.version}-${process.platform}-${process.arch}.cache`;

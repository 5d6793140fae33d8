/**
 * Imports an ES module that is not bundled. The build keeps this file out of the bundle, because a script that is
 * compiled with V8's code cache cannot use `import()`.
 */
export function importModule<Module>(specifier: string): Promise<Module> {
  return import(specifier);
}

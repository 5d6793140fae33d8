const MB = 1024 * 1024;

/** Each is far above what 5,702 public skills needed. docs/libraries.md lists the main ones. */
export const LIMITS = {
  skillFileBytes: 5 * MB,
  frontmatterCharacters: 100_000,
  jsonBytes: 20 * MB,
  yamlBytes: 2 * MB,
  nesting: 64,
  yamlTokens: 250_000,
  criteria: 1000,
  globCharacters: 1000,
  yamlAliases: 1000,
  yamlCollectionKeys: 1000,
  yamlKeyNesting: 4,
  yamlExpandedCharacters: 5_000_000,
  folderDepth: 64,
  fileBytes: 50 * MB,
  skillBytes: 200 * MB,
  skillFiles: 10_000,
  suiteValues: 250_000,
  suiteCharacters: 20_000_000,
  suiteInputBytes: 100 * MB,
  suiteInputFiles: 20_000,
  importedRuns: 5000,
  importedFiles: 200,
  importedRunBytes: 5 * MB,
  importedBytes: 200 * MB,
  patternCharacters: 2000,
  patternInstructions: 10_000,
} as const;

export function megabytes(bytes: number): string {
  return `${Math.ceil(bytes / MB)} MB`;
}

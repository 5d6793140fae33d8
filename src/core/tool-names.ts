/** What agents, and suites written for them, call the same tool. */
const NAMES = {
  run_command:
    "bash shell sh powershell pwsh terminal exec_command command_execution run_shell_command run_in_terminal",
  read_file: "read view read_many_files",
  write_file: "write create create_file edit multi_edit replace str_replace apply_patch patch file_change",
  search_files: "grep grep_search rg search_file_content",
  list_files: "glob ls list list_directory",
  activate_skill: "skill",
};

const plain = (name: string): string => name.toLowerCase().replaceAll("_", "");

const COMMON = new Map(
  Object.entries(NAMES).flatMap(([name, others]) => [name, ...others.split(" ")].map((it) => [plain(it), name])),
);

/** The one name for a tool that agents name differently. Any other name stays as it is. */
export function commonToolName(name: string): string {
  return COMMON.get(plain(name)) ?? name;
}

export function isCommonTool(name: string): boolean {
  return COMMON.has(plain(name));
}

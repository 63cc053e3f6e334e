/** Pi's tools that only read. They carry no `readOnlyHint`, so they are known by name. */
export const READ_ONLY_TOOLS: readonly string[] = ["read", "grep", "find", "ls"];

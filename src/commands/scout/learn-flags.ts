export const LEARN_FLAGS = {
  "--yes": { description: "Learn without asking first" },
  "--model": { description: "Have this model write the examples", example: "provider/id" },
  "--language": { description: "Write them in this language as well as English", example: "Chinese", repeatable: true },
};

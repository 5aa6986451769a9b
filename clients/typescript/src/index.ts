export type { Batch } from "./batch.js";
export { Column, type Columns, type Flags } from "./columns.js";
export * from "./types.js";
export { World } from "./world.js";

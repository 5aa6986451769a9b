export * from "./types.js";
export { World } from "./world.js";

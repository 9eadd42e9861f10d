/** The longest cell that `copyShortCells` copies. Both languages read this file. */
export const SHORT_CELL_BYTES = 64;

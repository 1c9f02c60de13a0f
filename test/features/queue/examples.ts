export const examples = () => ({ getDiskShortage: {} });

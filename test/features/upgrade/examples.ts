export const examples = () => ({ getDayBeingUpgraded: {} });

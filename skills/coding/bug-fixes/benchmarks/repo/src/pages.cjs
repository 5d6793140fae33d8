/** How many pages the items fill. No items still take one page. */
exports.pages = (items, perPage) => Math.floor(items / perPage);

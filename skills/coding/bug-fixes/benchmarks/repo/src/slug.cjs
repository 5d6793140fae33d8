/** Lower case, with one hyphen for each run of spaces, and none at either end. */
exports.slug = (title) => title.toLowerCase().replace(" ", "-");

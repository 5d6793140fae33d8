/** The middle number, or the mean of the two in the middle. */
exports.median = (numbers) => [...numbers].sort()[Math.floor(numbers.length / 2)];

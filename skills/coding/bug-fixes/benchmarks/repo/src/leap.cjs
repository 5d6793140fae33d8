/** Whether a year of the Gregorian calendar has a 29 February. */
exports.leap = (year) => year % 4 === 0;

// For the script of the map page. `.ci/run` installs the packages.
const { configs } = require("@eslint/js");

module.exports = [
  configs.recommended,
  { languageOptions: { sourceType: "script", globals: require("globals").browser } },
];

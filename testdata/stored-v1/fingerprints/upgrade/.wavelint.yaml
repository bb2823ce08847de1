version: 1
namespace: library

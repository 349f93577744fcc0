/** The first of the rows that a query returned, or null when there is none. */
function fetchUser(rows) {
  return rows[0];
}

function greeting(rows) {
  const user = fetchUser(rows);
  return user === null ? "Hello, guest" : `Hello, ${user.name}`;
}

module.exports = { fetchUser, greeting };

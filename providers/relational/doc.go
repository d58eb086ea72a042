// Package relational is what the SQL engines share: the language, sessions,
// paging, profiles and the rules of a table.
//
// An engine supplies a [Syntax], which says how its SQL differs, and a [Backend],
// which connects and reads its catalog. [New] makes a provider of the two.
//
// A statement is kept from writing twice over. [Dialect.Parse] calls it a read
// only if every part of it is known to be one, and the backend then runs it in a
// way that the database itself keeps from writing, since a view can hide anything.
package relational

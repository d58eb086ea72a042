// Package providers is the seam between Keyplan and its database engines.
//
// An engine's package exports one [Engine], which declares what the engine is
// and opens a [Provider]. Everything beyond reading an inventory and running a
// statement is an optional interface, which the workbench finds once on connecting,
// so no code outside an engine's package asks which engine it has.
//
// Keys and values are Go strings that hold any bytes. Nothing here assumes
// UTF-8: package texts makes them fit for a screen, a command or JSON.
//
// A provider has no guard of its own. It runs what it is given; the workbench's
// gate decides what it is given.
package providers

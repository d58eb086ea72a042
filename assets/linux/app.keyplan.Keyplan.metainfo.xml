<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>app.keyplan.Keyplan</id>
  <name>Keyplan</name>
  <summary>Look into Redis and .libredb files, and change them without fear</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <description>
    <p>
      Say what you want, and Keyplan drafts one command from what is really in the database.
      It runs only when you press Run, through a gate that shows what would be lost, and it can be undone.
    </p>
    <p>It also opens Redis snapshots, SQLite and DuckDB files, and connects to PostgreSQL and MongoDB.</p>
  </description>
  <launchable type="desktop-id">app.keyplan.Keyplan.desktop</launchable>
  <provides>
    <binary>keyplan</binary>
    <mediatype>application/x-libredb</mediatype>
    <mediatype>application/x-redis-rdb</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="@VERSION@" date="@DATE@"/>
  </releases>
</component>

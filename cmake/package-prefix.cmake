# CPack reads this for each kind of package. The install rules of the .deb must see its true prefix.

if(CPACK_GENERATOR STREQUAL "DEB")
  set(CPACK_SET_DESTDIR ON)
  set(CPACK_INSTALL_PREFIX /usr)
endif()

# A project of its own, which scripts/test builds against the installed libraries.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(psgate 0.1 REQUIRED)
add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE psgate::codec psgate::ccsid)
